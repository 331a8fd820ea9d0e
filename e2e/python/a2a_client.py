"""Greets a hall, then says each text to Connect, with the official A2A client. Prints what came back."""

import asyncio
import json
import sys
import uuid
from typing import Any

import httpx
from a2a.client import Client, ClientConfig, create_client
from a2a.types import GetTaskRequest, Message, Part, Role, SendMessageRequest
from google.protobuf.json_format import MessageToDict


async def say(client: Client, text: str, task_id: str = "") -> list[dict[str, Any]]:
    message = Message(
        message_id=str(uuid.uuid4()), role=Role.ROLE_USER, parts=[Part(text=text)], task_id=task_id
    )
    return [MessageToDict(event) async for event in client.send_message(SendMessageRequest(message=message))]


async def main(url: str, token: str, *texts: str) -> None:
    async with httpx.AsyncClient(
        headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False
    ) as http:
        config = ClientConfig(httpx_client=http)
        greeting = await say(await create_client(url, config), "How do I join?\u2028")

        connect = await create_client(f"{url}/agents/agennect-connect", config)
        task_id = ""
        for text in texts:
            task_id = (await say(connect, text, task_id))[0]["task"]["id"]
        task = await connect.get_task(GetTaskRequest(id=task_id))
    print(
        json.dumps({"greeting": [kind for event in greeting for kind in event], "task": MessageToDict(task)})
    )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
