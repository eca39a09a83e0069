"""JSON-RPC with a child process, as plain JSON. It shares no code with the server."""

import asyncio
import inspect
import json
import sys
import traceback
from itertools import count

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

CONVERTER = converters.get_converter()
_NO_SUCH_METHOD, _FAILED = -32601, -32603


class Connection:
    """A handler that returns an awaitable is answered later, and holds up no other message."""

    def __init__(self, process, handlers, log, failures):
        self.process, self._handlers, self._log, self._failures = process, handlers, log, failures
        self._ids, self._awaited, self._answering = count(1), {}, set()
        self._held = None
        self._reading = asyncio.gather(self._read(), self._read_errors())
        self.stopped = False

    @classmethod
    async def start(cls, command, handlers, log, failures):
        """`log` gains each line of standard error, and `failures` each failed assertion."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(*command, **pipes, limit=2**24)
        return cls(process, handlers, log, failures)

    async def ended(self):
        """Returns once the process is gone and all that it had sent is handled."""
        await self._reading
        await self.process.wait()
        self.process.stdin.close()
        for task in self._answering:
            task.cancel()

    def notify(self, method, params):
        self._send({"method": method, "params": params})

    async def request(self, method, params):
        if self.stopped:
            raise RuntimeError("The server has stopped.")
        number = next(self._ids)
        self._awaited[number] = reply = asyncio.Future()
        self._send({"id": number, "method": method, "params": params})
        return await reply

    def hold(self, seconds):
        """For so long, replies overtake notifications and requests, which keep their order."""
        if self._held is None:
            self._held = []
            asyncio.get_running_loop().call_later(seconds, self._release)

    def _release(self):
        held, self._held = self._held, None
        for message in held:
            self._write(message)

    def _send(self, message):
        if self._held is None:
            self._write(message)
        else:
            self._held.append(message)

    def _write(self, message):
        if not self.stopped and not self.process.stdin.is_closing():
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    async def _read(self):
        stream = self.process.stdout
        try:
            while True:
                lines = (await stream.readuntil(b"\r\n\r\n")).strip().lower().splitlines()
                length = int(dict(line.split(b": ", 1) for line in lines)[b"content-length"])
                self._receive(json.loads(await stream.readexactly(length)))
        except asyncio.IncompleteReadError:
            pass
        finally:
            self.stopped = True
            for reply in self._awaited.values():
                if not reply.done():
                    reply.set_exception(RuntimeError("The server stopped before it answered."))

    async def _read_errors(self):
        async for line in self.process.stderr:
            self._log.append(line.decode(errors="replace").rstrip())
            print(self._log[-1], file=sys.stderr)

    def _receive(self, message):
        if "method" not in message:
            self._resolve(message)
        elif handler := self._handlers.get(message["method"]):
            self._handle(message, handler)
        else:
            self._reply(message, error={"code": _NO_SUCH_METHOD, "message": message["method"]})

    def _resolve(self, message):
        reply = self._awaited.pop(message["id"])
        if reply.cancelled():
            return
        if error := message.get("error"):
            reply.set_exception(JsonRpcException(error["message"], error["code"]))
        else:
            reply.set_result(message["result"])

    def _handle(self, message, handler):
        try:
            result = handler(message.get("params"))
        except Exception as error:
            self._fail(message, error)
            return
        if inspect.isawaitable(result):
            task = asyncio.create_task(self._answer_later(message, result))
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)
        else:
            self._reply(message, result=result)

    async def _answer_later(self, message, result):
        try:
            self._reply(message, result=await result)
        except Exception as error:
            self._fail(message, error)

    def _fail(self, message, error):
        traceback.print_exception(error)
        if isinstance(error, AssertionError):
            self._failures.append(error)
        self._reply(message, error={"code": _FAILED, "message": repr(error)})

    def _reply(self, message, **outcome):
        if "id" in message:
            self._write({"id": message["id"], **outcome})


class TypedClient(LanguageClient):
    """pygls's generated methods, such as `text_document_hover_async`, over a `Connection`."""

    def __init__(self, connection):
        self.protocol = _TypedProtocol(connection)
        self._connection = connection

    @property
    def stopped(self):
        return self._connection.stopped

    async def shutdown_session(self):
        await self.shutdown_async(None)
        self.exit(None)
        await self._connection.ended()


class _TypedProtocol:
    def __init__(self, connection):
        self._connection = connection

    def notify(self, method, params):
        self._connection.notify(method, CONVERTER.unstructure(params))

    async def send_request_async(self, method, params):
        result = await self._connection.request(method, CONVERTER.unstructure(params))
        response = types.METHOD_TO_TYPES[method][1]
        return CONVERTER.structure({"jsonrpc": "2.0", "id": 0, "result": result}, response).result
