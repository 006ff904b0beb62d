/* The operand bundles of llvm.assume. Each is undefined behaviour unless it holds. */
#include "optimizer/ir/bundle.h"
#include "reference-interp/machine/machine.h"

enum { MAX_BUNDLE_OPERANDS = 3 };

static bool holds(const Interp *interp, Bundle bundle, const Cell *x, int64_t offset)
{
    switch (bundle) {
    case BUNDLE_ALIGN:
        return is_power_of_two(x[1].bits) ? !((x[0].bits - (uint64_t)offset) & (x[1].bits - 1))
                                          : !x[0].bits;
    case BUNDLE_NONNULL: return x[0].bits != 0;
    case BUNDLE_DEREFERENCEABLE_OR_NULL:
    case BUNDLE_DEREFERENCEABLE:
        return !x[1].bits || (bundle == BUNDLE_DEREFERENCEABLE_OR_NULL && !x[0].bits) ||
               pointer_is_dereferenceable(interp, x[0], x[1].bits);
    case BUNDLE_SEPARATE_STORAGE:
        return !pointer_resolve(interp, x[0]) ||
               pointer_resolve(interp, x[0]) != pointer_resolve(interp, x[1]);
    case BUNDLE_NOUNDEF:
    case BUNDLE_COLD:
    case BUNDLE_COUNT: break;
    }
    return true;
}

bool evaluate_bundle(Interp *interp, Value v)
{
    const Func *f = top_frame(interp)->code->f;
    Bundle bundle = inst_at(f, v)->aux;
    Cell x[MAX_BUNDLE_OPERANDS] = {{0}};
    int64_t offset = 0;
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        Type t = value_type(f, operand(f, v, i));
        Cell *cells = value_cells(interp, operand(f, v, i));
        if (!attributes_check_value(interp, machine_form(interp, t), &(Attrs){ATTR_NOUNDEF}, cells,
                                    "an operand of an assumption"))
            return false;
        x[i] = bundle == BUNDLE_NOUNDEF ? x[i] : *cells;
        offset = i == MAX_BUNDLE_OPERANDS - 1 ? sign_extend(cells->bits, t) : 0;
    }
    return holds(interp, bundle, x, offset) ||
           machine_undefined(interp, "the assumption \"%s\" is false", bundle_text(bundle));
}
