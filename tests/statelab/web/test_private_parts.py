"""What the server takes from inside Streamlit and Uvicorn works today, and does no harm once it is gone."""

import socket
import threading
from types import SimpleNamespace

import pytest
import streamlit
import uvicorn
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from streamlit.testing.v1 import AppTest
from websockets.sync.client import connect

from statelab.web.server.sending import SendingAtOnce
from statelab.web.state import streamlit_internals


def uploading():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx
    from streamlit.runtime.uploaded_file_manager import UploadedFileRec

    from statelab.web.state.streamlit_internals import free_uploads, session_id

    kept, file = get_script_run_ctx().uploaded_file_mgr, UploadedFileRec("id", "a.csv", "text/csv", b"a")
    kept.add_file(session_id(), file)
    before = len(kept.get_files(session_id(), ["id"]))
    free_uploads([file])
    st.text(f"{bool(session_id())} {before} {len(kept.get_files(session_id(), ['id']))}")


def test_an_upload_is_freed():
    assert AppTest.from_function(uploading, default_timeout=60).run().text[0].value == "True 1 0"


def test_the_address_for_an_upload_outlives_the_start_of_a_script():
    streamlit_internals.keep_upload_addresses()
    outgoing, answer = ForwardMsgQueue(), ForwardMsg(file_urls_response={"response_id": "asked"})
    outgoing.enqueue(answer)
    outgoing.clear(retain_lifecycle_msgs=True)
    assert outgoing.flush() == [answer]


def test_an_ended_sessions_files_are_freed(monkeypatch):
    uploads, downloads = MemoryUploadedFileManager("/upload"), MemoryMediaFileStorage("/media")
    server = SimpleNamespace(uploaded_file_mgr=uploads, media_file_mgr=MediaFileManager(downloads))
    server.media_file_mgr.add(b"a", "text/csv", "place")
    for session in ("dontcare", "staying"):  # the first is Streamlit's name for no script's session
        uploads.add_file(session, UploadedFileRec("id", "a.csv", "text/csv", b"a"))
    assert all(hasattr(streamlit.runtime.Runtime, name) for name in vars(server))
    monkeypatch.setattr(streamlit.runtime, "get_instance", lambda: server)
    streamlit_internals.free_sessions(["dontcare"])
    assert (list(uploads.file_storage), downloads._files_by_id) == (["staying"], {})


@pytest.mark.parametrize("runtime", [object(), SimpleNamespace(get_instance=lambda key: None)])
def test_nothing_fails_if_streamlits_private_parts_change(monkeypatch, runtime):
    monkeypatch.setattr(streamlit, "runtime", runtime)
    streamlit_internals.keep_upload_addresses()
    streamlit_internals.free_uploads([object()])
    streamlit_internals.free_sessions(["ended"])
    assert streamlit_internals.session_id() is None


@pytest.mark.parametrize(("path", "is_at_once"), [("/live/token", True), ("/_stcore/stream", False)])
def test_only_the_live_connection_sends_at_once(path, is_at_once):
    async def app(scope, receive, send):
        own = receive.__self__.transport.get_extra_info("socket")
        await receive()
        await send({"type": "websocket.accept"})
        await send({"type": "websocket.send", "text": str(own.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))})

    server = uvicorn.Server(uvicorn.Config(SendingAtOnce(app), lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        serving = threading.Thread(target=server.run, args=([listening],))
        serving.start()
        try:
            with connect(f"ws://127.0.0.1:{listening.getsockname()[1]}{path}", proxy=None) as client:
                assert (client.recv() != "0") == is_at_once
        finally:
            server.should_exit = True
            serving.join()


def test_a_connection_is_served_if_uvicorns_transport_is_out_of_reach():
    served = []

    async def app(scope, receive, send):
        served.append(scope["path"])

    with pytest.raises(StopIteration):  # it never waits, so it needs no event loop
        SendingAtOnce(app)({"type": "websocket", "path": "/live/token"}, lambda: None, None).send(None)
    assert served == ["/live/token"]
