"""The private and undocumented names of numba that only problems in plain Python depend on.

They are checked as those of `gpsfs/jit/internals.py` are, but apart from them, so that other runs
neither wait for these checks nor are stopped by them.
"""

from gpsfs.jit.checks import require, require_use

# For all intrinsics.
cgutils = require(
    "numba.core:cgutils",
    "alloca_once_value create_struct_proxy if_unlikely int32_t intp_t is_not_null is_null is_true "
    "voidptr_t",
)
impl_ret_borrowed = require("numba.core.imputils:impl_ret_borrowed")
require("numba.core.cgutils:ValueStructProxy", "_getvalue")
require(
    "numba.core.cpu:CPUContext",
    "call_conv cast get_dummy_value get_function get_getattr get_python_api get_setattr make_array "
    "make_helper make_tuple",
)
require_use("numba.core.base:BaseContext.__init__", "data_model_manager")
require(
    "llvmlite.ir:IRBuilder",
    "bitcast call extract_value fcmp_unordered fma fmul fneg function icmp_signed if_then "
    "insert_value load not_ ret sadd_with_overflow smul_with_overflow ssub_with_overflow "
    "store zext",
)
require(
    "numba:types",
    "BaseNamedTuple BoundFunction CPointer MemInfoPointer NamedTuple NamedUniTuple Optional VarArg "
    "unliteral",
)

# For giving_up.py and recursion.py: how compiled functions call each other and raise exceptions.
callconv = require("numba.core.callconv", "RETCODE_USEREXC")
require(
    "numba.core.callconv:CPUCallConv",
    "build_excinfo_struct call_function check_try_status get_function_type "
    "return_status_propagate return_user_exc",
)
require("numba.core.callconv:Status", "is_error")
require("numba.core.callconv:TryStatus", "excinfo")
require("numba.core.pythonapi:PythonAPI", "serialize_object")

# For recursion.py: how a value is laid out, and which of its parts count references.
require("numba.core.datamodel.models:DataModel", "as_data contains_nrt_meminfo traverse")

# For scalars.py: the state of numba's `random`, and the parts of a value that may be None.
randomimpl = require("numba.cpython.randomimpl", "get_gauss_ptr get_has_gauss_ptr get_state_ptr")
require_use("numba.core.datamodel.models:OptionalModel.__init__", "data valid")

# For callables.py and records.py: types of our own, and their attributes.
require_use("numba.core.types:Type.__eq__", "key")
infer_getattr = require("numba.extending:infer_getattr")
lower_getattr_generic = require("numba.extending:lower_getattr_generic")
lower_setattr_generic = require("numba.extending:lower_setattr_generic")
AttributeTemplate = require("numba.core.typing.templates:AttributeTemplate")
require_use("numba.core.typing.templates:AttributeTemplate._resolve", "generic_resolve")
require_use("numba.core.typing.context:BaseContext.insert_attributes", "key")
require("numba.core.types:Record", "typeof")

# For dispatchers.py.
Dispatcher = require("numba.core.dispatcher:Dispatcher", "compile")
require_use("numba.core.dispatcher:Dispatcher.__init__", "targetoptions")
require_use("numba.core.dispatcher:_DispatcherBase.__init__", "py_func")

# For symbols.py: the serial numbers in the names of compiled functions.
FunctionIdentity = require("numba.core.bytecode:FunctionIdentity", "_unique_ids")
require_use("numba.core.bytecode:FunctionIdentity.from_function", "_unique_ids")

# For rewriting.py: steps in the compiler, and the state that they are given.
rewrites = require("numba.core.rewrites", "Rewrite register_rewrite")
require_use("numba.core.rewrites.registry:RewriteRegistry.apply", "apply match")
require_use("numba.core.untyped_passes:GenericRewrites.run_pass", "before-inference")
require_use("numba.core.typed_passes:NopythonRewrites.run_pass", "after-inference")
require_use("numba.core.compiler:CompilerBase.__init__", "calltypes func_ir typemap typingctx")
require("numba.core.typing.context:Context", "refresh resolve_function_type resolve_value_type")
require_use("numba.core.types.functions:BaseFunction.__init__", "typing_key")

# For rewriting.py: numba's intermediate representation of a function.
numba_ir = require("numba.core.ir", "Assign Branch Const Expr Global SetAttr SetItem StaticSetItem")
ir_utils = require("numba.core.ir_utils", "get_definition guard")
require("numba.core.ir:Block", "append terminator")
require("numba.core.ir:Expr", "call list_vars")
require("numba.core.ir:Scope", "redefine")
require_use("numba.core.ir:FunctionIR.__init__", "_definitions blocks func_id")
require_use("numba.core.bytecode:FunctionIdentity.from_function", "func")
require_use("numba.core.ir:Block.__init__", "body loc scope")
require_use("numba.core.ir:Assign.__init__", "target value")
require_use("numba.core.ir:Branch.__init__", "cond truebr")
require_use("numba.core.ir:Expr.binop", "binop")
require_use("numba.core.ir:Expr.inplace_binop", "inplace_binop")
require_use("numba.core.ir:Expr.unary", "unary")
require_use("numba.core.ir:Expr.call", "call")
require_use("numba.core.ir:Expr.getattr", "getattr")
require_use("numba.np.ufunc.array_exprs:RewriteArrayExprs._handle_matches", "arrayexpr")
exception_check = require("numba.core.unsafe.eh:exception_check")
require_use("numba.core.interpreter:Interpreter._insert_exception_check", "exception_check")
