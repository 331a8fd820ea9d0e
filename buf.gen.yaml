version: v2
clean: true
plugins:
  - local: protoc-gen-ts_proto
    out: proto/gen
    strategy: all
    opt:
      - env=node
      - importSuffix=.js
      - outputServices=generic-definitions
      - outputJsonMethods=false
      - outputPartialMethods=false
      - exportCommonSymbols=false
      - annotateFilesWithVersion=false
