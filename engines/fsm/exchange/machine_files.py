"""A machine from a file in any format that holds one."""

from engines.files.upload import Upload
from engines.fsm.dot import machine_text, read_dot
from engines.fsm.exchange.jflap import read_jflap
from engines.fsm.exchange.machine_json import read_json
from engines.fsm.machine import Machine


def read_machine(upload: Upload) -> Machine:
    """DOT, JFLAP or Statelab's JSON, told apart by how the file begins."""
    text = machine_text(upload)
    if text.lstrip().startswith("<"):
        return read_jflap(upload.name, text)
    if text.lstrip().startswith("{"):
        return read_json(upload.name, text)
    return read_dot(upload)
