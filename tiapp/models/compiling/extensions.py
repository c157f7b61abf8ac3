"""What numba is taught: a subject as a pointer to its attributes, `board.index`, and `prefetch`.

The attributes lie in a tuple on the stack, so reading one costs no more than reading an argument.
"""

import hashlib
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import errors, imputils, rewrites
from numba.core import ir as numba_ir
from numba.core.typing import templates


class SubjectType(types.Type):
    """Each class of subject has a subclass of this, which has its methods."""

    lends_arrays = False  # only a built-in model is known never to keep a second name for one

    def __init__(self, names: tuple[str, ...], fields: Any) -> None:
        self.names, self.fields = names, fields
        layout = hashlib.sha256(str(fields).encode()).hexdigest()[:12]
        super().__init__(f"{type(self).__name__}_{layout}")

    def type_of(self, name: str) -> Any:
        return self.fields[self.names.index(name)] if name in self.names else None


def _tuple_pointer(context: Any, builder: Any, subject: SubjectType, pointer: Any) -> Any:
    return builder.bitcast(pointer, context.get_value_type(subject.fields).as_pointer())


def _field_pointer(context: Any, builder: Any, subject: Any, pointer: Any, name: str) -> Any:
    indices = [ir.IntType(32)(index) for index in (0, subject.names.index(name))]
    return builder.gep(_tuple_pointer(context, builder, subject, pointer), indices, inbounds=True)


def entering(subject_type: type, names: tuple[str, ...]) -> Any:
    """The function that makes a subject from a tuple of attributes with these names."""

    @extending.intrinsic
    def enter(typing: Any, fields: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            context.nrt.incref(builder, fields, arguments[0])
            with builder.goto_entry_block():
                slot = builder.alloca(arguments[0].type)
            builder.store(arguments[0], slot)
            return builder.bitcast(slot, context.get_value_type(signature.return_type))

        return subject_type(names, fields)(fields), lower

    return enter


@extending.intrinsic
def leave(typing: Any, subject: SubjectType) -> Any:
    """The attributes again. The subject's references to them pass to the tuple."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_tuple_pointer(context, builder, subject, arguments[0]))

    return subject.fields(subject), lower


@extending.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = SubjectType

    def generic_resolve(self, subject: SubjectType, name: str) -> Any:
        return subject.type_of(name)


def _uncounted(builder: Any, kind: Any, value: Any) -> Any:
    """Arrays without their owners. Counting references would take most of a trial's time."""
    if isinstance(kind, types.Array):
        return builder.insert_value(value, value.type.elements[0](None), 0)
    for index, each in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
        part = _uncounted(builder, each, builder.extract_value(value, index))
        value = builder.insert_value(value, part, index)
    return value


@extending.intrinsic
def borrowed(typing: Any, values: Any) -> Any:
    return values(values), lambda context, builder, _, given: _uncounted(builder, values, given[0])


@extending.lower_getattr_generic(SubjectType)
def _get(context: Any, builder: Any, subject: Any, pointer: Any, name: str) -> Any:
    value = builder.load(_field_pointer(context, builder, subject, pointer, name))
    if subject.lends_arrays and isinstance(subject.type_of(name), types.Array):
        return _uncounted(builder, subject.type_of(name), value)
    return imputils.impl_ret_borrowed(context, builder, subject.type_of(name), value)


@extending.lower_setattr_generic(SubjectType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    subject, kind = signature.args
    slot = _field_pointer(context, builder, subject, arguments[0], name)
    context.nrt.incref(builder, kind, arguments[1])
    context.nrt.decref(builder, kind, builder.load(slot))
    builder.store(arguments[1], slot)


@rewrites.register_rewrite("after-inference")
class _RefuseLossyAssignments(rewrites.Rewrite):
    """numba would silently cut 0.5 down to 0 to fit it into an attribute that began whole."""

    def match(self, function: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        for step in block.find_insts(numba_ir.SetAttr):
            if isinstance(subject := typemap[step.target.name], SubjectType):
                held, given = subject.type_of(step.attr), types.unliteral(typemap[step.value.name])
                both_whole = isinstance(held, types.Integer) and isinstance(given, types.Integer)
                widens = isinstance(held, types.Float) and isinstance(given, types.Number)
                if given != held and not (both_whole or widens or given == types.boolean != held):
                    raise errors.TypingError(f"`{step.attr}` changes its type", loc=step.loc)
        return False


@extending.overload_method(types.Array, "index")
def _index(board: Any, item: Any) -> Any:
    """A board is a tuple in plain Python, and an array in compiled code."""

    def index(board: Any, item: Any) -> Any:
        for position in range(len(board)):
            if board[position] == item:
                return position
        raise ValueError

    return index


@extending.intrinsic
def prefetch(typing: Any, values: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(values)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read; keep it close; data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *flags])
        return context.get_dummy_value()

    return types.none(values, index), lower
