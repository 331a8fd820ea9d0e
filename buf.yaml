version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  except:
    # Many methods share Document, Ref and the feed messages.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
