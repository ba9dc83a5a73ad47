"""Compiling a kernel for a processor that this machine need not have, and running ARM's code under qemu."""

import re
import shutil
import subprocess

import numpy as np
from llvmlite import binding as llvm
from numba import njit, typeof

QEMU = shutil.which("qemu-aarch64-static") or shutil.which("qemu-aarch64")
ASSEMBLER = shutil.which("aarch64-linux-gnu-as")
LINKER = shutil.which("aarch64-linux-gnu-ld")
PROCESSORS = {
    "neon": ("aarch64-linux-gnu", "cortex-a72"),
    "avx2": ("x86_64-linux-gnu", "haswell"),
    "avx512": ("x86_64-linux-gnu", "skylake-avx512"),
}

# A whole program with no C library: it reads its memory, calls the kernel, and writes its memory.
_PROGRAM = """
@memory = global [{size} x i8] zeroinitializer, align 64
declare i32 @kernel({types})
declare i64 @system_call(i64, ptr, i64, i64)
define void @_start() {{
  %result = alloca [8 x i64]
  call i64 @system_call(i64 0, ptr @memory, i64 {size}, i64 63)  ; read
  %status = call i32 @kernel({arguments})
  call i64 @system_call(i64 1, ptr @memory, i64 {size}, i64 64)  ; write
  %failed = icmp sgt i32 %status, 0
  %code = zext i1 %failed to i64
  call i64 @system_call(i64 %code, ptr null, i64 0, i64 93)  ; exit
  unreachable
}}
"""
_LIBRARY = """
.global system_call, memset
system_call: mov x8, x3; svc 0; ret
memset: cbz x2, done; sub x2, x2, 1; strb w1, [x0, x2]; b memset
done: ret
"""


def _target(processor):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple, name = PROCESSORS[processor]
    return llvm.Target.from_triple(triple).create_target_machine(name, opt=3, codemodel="small")


def _module(text, processor):
    module = llvm.parse_assembly(re.sub(r'(?m)^target .*|"target-(cpu|features)"="[^"]*"', "", text))
    module.triple, module.data_layout = PROCESSORS[processor][0], str(_target(processor).target_data)
    return module


def _compiled(function, arguments, processor):
    """Numba's LLVM IR for these arguments, in which the function is called `kernel`."""
    dispatcher = njit(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy")(function)
    signature = tuple(map(typeof, arguments))
    dispatcher.compile(signature)
    module = _module(dispatcher.inspect_llvm(signature), processor)
    module.get_function(dispatcher.overloads[signature].fndesc.mangled_name).name = "kernel"
    return module


def assembly(function, arguments, processor):
    """The function's instructions, one a line."""
    text = _target(processor).emit_assembly(_compiled(function, arguments, processor))
    body = text.partition("\nkernel:")[2].partition(".Lfunc_end")[0]
    return re.findall(r"(?m)^\t([a-z].*)", body)


def _flattened(value, memory, places):
    """A value as Numba passes it. Arrays are appended to `memory`."""
    if isinstance(value, tuple):
        return [part for item in value for part in _flattened(item, memory, places)]
    if not isinstance(value, np.ndarray):
        return [int(value)]
    memory += bytes(-len(memory) % 64)
    places.append((value, len(memory)))
    data = f"getelementptr (i8, ptr @memory, i64 {len(memory)})"
    memory += value.tobytes()
    return ["null", "null", value.size, value.itemsize, data, *value.shape, *value.strides]


def under_qemu(function, folder):
    """A stand-in for a kernel that returns nothing and changes its arrays, which runs it on an emulated ARM."""
    kernels = {}
    subprocess.run([ASSEMBLER, "-o", "library.o"], input=_LIBRARY, text=True, cwd=folder, check=True)

    def run(*arguments):
        memory, places = bytearray(), []
        values = ["%result", "%result", *_flattened(arguments, memory, places)]
        signature = tuple(map(typeof, arguments))
        if signature not in kernels:
            module = _compiled(function, arguments, "neon")
            types = [str(argument.type) for argument in module.get_function("kernel").arguments]
            kernels[signature] = types, _target("neon").emit_object(module)
        types, kernel = kernels[signature]
        typed = ", ".join(f"{kind} {value}" for kind, value in zip(types, values, strict=True))
        program = _PROGRAM.format(size=len(memory), types=", ".join(types), arguments=typed)
        (folder / "kernel.o").write_bytes(kernel)
        (folder / "start.o").write_bytes(_target("neon").emit_object(_module(program, "neon")))
        (folder / "memory").write_bytes(memory)
        subprocess.run([LINKER, "start.o", "kernel.o", "library.o", "-o", "program"], cwd=folder, check=True)
        with (folder / "memory").open("rb") as before:
            after = subprocess.check_output([QEMU, folder / "program"], stdin=before)
        for array, place in places:
            if array.flags.writeable:
                array[...] = np.frombuffer(after, array.dtype, array.size, place).reshape(array.shape)

    return run
