"""The private and undocumented names of numba and llvmlite that every run depends on.

The other files of `jit/` import them from here. Each is checked as this module is imported, so a
numba that lacks one is refused at once. To use another such name, list it here first.

`require` checks that an object has the attributes that are listed with spaces between them, and
returns it. `require_use` checks that a function's code still mentions such names.
"""

from gpsfs.jit.checks import require, require_use

# For policy.py: the option that turns reference counting off, and the start of its runtime.
require("numba.core.cpu:CPUTargetOptions", "_nrt forceinline")
rtsys = require("numba.core.runtime:rtsys", "initialize")

# For policy.py: gpsfs gives each kernel a cache of its own class, in a folder of its own choice.
FunctionCache = require("numba.core.caching:FunctionCache", "_load_overload save_overload flush")
require_use("numba.core.dispatcher:Dispatcher.compile", "_cache load_overload save_overload")
config = require("numba.core:config", "BOUNDSCHECK CACHE_DIR")
require_use("numba.core.caching:UserProvidedCacheLocator.from_function", "CACHE_DIR")

# For policy.py: hearing of each compile.
event = require("numba.core:event", "Listener register unregister")
require_use("numba.core.event:Listener.notify", "on_start on_end")
require_use("numba.core.dispatcher:Dispatcher.compile", "numba:compile")

# For linking.py: a compiler whose library is only linked into others.
Compiler = require("numba.core.compiler:Compiler", "compile_extra")
JITCodeLibrary = require(
    "numba.core.codegen:JITCodeLibrary",
    "codegen get_pointer_to_function _ensure_finalized _finalize_final_module "
    "_optimize_final_module",
)
require_use("numba.core.codegen:CPUCodeLibrary._finalize_final_module", "_finalized _codegen")
require_use("numba.core.cpu:CPUContext.get_executable", "get_pointer_to_function codegen set_env")
require_use("numba.core.typed_passes:BaseNativeLowering.run_pass", "library targetctx codegen")

# For intrinsics: numba's helpers, the `context` and `builder` that `emit` is given, and the fields
# of an array in compiled code.
cgutils = require(
    "numba.core:cgutils",
    "do_boundscheck false_bit get_item_pointer get_or_insert_function int32_t raw_memcpy voidptr_t",
)
require(
    "numba.core.cpu:CPUContext",
    "cast enable_boundscheck get_abi_sizeof get_data_type make_array",
)
require(
    "llvmlite.ir:IRBuilder",
    "add and_ bitcast call cttz extract_element fadd fcmp_ordered fdiv fmul fsub gep icmp_signed "
    "insert_element load lshr module not_ or_ select shl shuffle_vector store xor zext",
)
require_use("numba.core.datamodel.models:ArrayModel.__init__", "data nitems")

# For lanes.py: the Python class of a named tuple's type.
require_use("numba.core.types:NamedTuple.__init__", "instance_class")
require_use("numba.core.types:NamedUniTuple.__init__", "instance_class")
