#include "sampler/frame-rule.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPERATIONS = 128,
    MAX_OPERANDS = 8,
};

/* DWARF's operations, with one more that ends an expression and names the register that it restores. */
#define OP_RESTORE DW_OP_hi_user

typedef struct {
    gint32 number;
    guint8 atom;
    guint8 reg;
} Operation;

struct ThaFrameRule {
    guint8 is_outermost;
    guint8 is_signal_frame;
    guint16 n_operations;
    Operation operations[]; /* the expression for the frame's address, then one for each saved register */
};

/* ---- From libdw's expressions ---- */

static Operation convert_operation(const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return (Operation){.atom = DW_OP_bregx, .reg = op->atom - DW_OP_breg0, .number = (gint32)op->number};
    if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        return (Operation){.atom = DW_OP_bregx,
                           .reg = MIN(op->number, THA_REGISTERS),
                           .number = op->atom == DW_OP_bregx ? (gint32)op->number2 : 0};
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return (Operation){.atom = DW_OP_consts, .number = op->atom - DW_OP_lit0};
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return (Operation){.atom = DW_OP_consts, .number = (gint32)op->number};
    return (Operation){.atom = op->atom, .number = (gint32)op->number};
}

static void append_expression(GArray *operations, const Dwarf_Op *ops, size_t n_ops, gboolean is_location, int reg)
{
    guint8 last = ops[n_ops - 1].atom;
    for (size_t i = 0; i < n_ops; i++) {
        Operation operation = convert_operation(&ops[i]);
        if (operation.atom != DW_OP_stack_value)
            g_array_append_val(operations, operation);
    }
    if (is_location && last != DW_OP_stack_value && last != DW_OP_regx)
        g_array_append_vals(operations, &(Operation){.atom = DW_OP_deref}, 1);
    g_array_append_vals(operations, &(Operation){.atom = OP_RESTORE, .reg = reg}, 1);
}

static ThaFrameRule *convert_frame(Dwarf_Frame *frame)
{
    bool is_signal_frame = false;
    Dwarf_Op *ops = NULL;
    size_t n_ops = 0;
    if (dwarf_frame_info(frame, NULL, NULL, &is_signal_frame) != THA_REGISTER_RETURN ||
        dwarf_frame_cfa(frame, &ops, &n_ops) != 0 || n_ops == 0)
        return NULL;

    g_autoptr(GArray) operations = g_array_new(FALSE, FALSE, sizeof(Operation));
    append_expression(operations, ops, n_ops, FALSE, THA_REGISTER_STACK);

    gboolean is_outermost = FALSE;
    for (int reg = 0; reg < THA_REGISTERS; reg++) {
        Dwarf_Op storage[3];
        if (dwarf_frame_register(frame, reg, storage, &ops, &n_ops) != 0)
            return NULL;
        if (n_ops > 0)
            append_expression(operations, ops, n_ops, TRUE, reg);
        else if (reg == THA_REGISTER_RETURN)
            is_outermost = ops != NULL; /* undefined, as opposed to unchanged */
    }
    if (operations->len > MAX_OPERATIONS)
        return NULL;

    ThaFrameRule *rule = g_malloc(sizeof *rule + operations->len * sizeof(Operation));
    *rule = (ThaFrameRule){is_outermost, is_signal_frame, operations->len};
    memcpy(rule->operations, operations->data, operations->len * sizeof(Operation));
    return rule;
}

ThaFrameRule *tha_frame_rule_new(Dwarf_CFI *cfi, guint64 address)
{
    Dwarf_Frame *frame = NULL;
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
        return NULL;
    ThaFrameRule *rule = convert_frame(frame);
    free(frame);
    return rule;
}

/* ---- Stepping ---- */

void tha_frame_cursor_init(ThaFrameCursor *cursor, const ThaSnapshot *snapshot)
{
    cursor->snapshot = snapshot;
    cursor->stack_start = snapshot->registers[THA_REGISTER_STACK];
    cursor->interrupted = TRUE;
    memcpy(cursor->registers, snapshot->registers, sizeof cursor->registers);
}

static gboolean read_stack(const ThaFrameCursor *cursor, guint64 address, guint64 *value)
{
    guint64 offset = address - cursor->stack_start;
    gsize size = cursor->snapshot->stack_size;
    if (offset >= size || size - offset < sizeof *value)
        return FALSE;
    memcpy(value, cursor->snapshot->stack + offset, sizeof *value);
    return TRUE;
}

/* The operators that compilers, linkers and hand-written assembly use in call frame information. */
static gboolean apply_binary(guint8 atom, guint64 *left, guint64 right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return TRUE;
    case DW_OP_minus:
        *left -= right;
        return TRUE;
    case DW_OP_mul:
        *left *= right;
        return TRUE;
    case DW_OP_and:
        *left &= right;
        return TRUE;
    case DW_OP_shl:
        *left <<= right & 63;
        return TRUE;
    case DW_OP_ge:
        *left = (gint64)*left >= (gint64)right;
        return TRUE;
    default:
        return FALSE;
    }
}

static gboolean evaluate(const ThaFrameCursor *cursor, const Operation *op, guint64 frame_address, guint64 *result)
{
    guint64 operands[MAX_OPERANDS + 1] = {0};
    guint depth = 0;
    for (; op->atom != OP_RESTORE; op++) {
        if (depth == MAX_OPERANDS)
            return FALSE;
        if (op->atom == DW_OP_call_frame_cfa) {
            operands[++depth] = frame_address;
        } else if (op->atom == DW_OP_bregx && op->reg < THA_REGISTERS) {
            operands[++depth] = cursor->registers[op->reg] + op->number;
        } else if (op->atom == DW_OP_consts) {
            operands[++depth] = op->number;
        } else if (op->atom == DW_OP_plus_uconst) {
            operands[depth] += op->number;
        } else if (op->atom == DW_OP_deref) {
            if (!read_stack(cursor, operands[depth], &operands[depth]))
                return FALSE;
        } else if (depth >= 2 && apply_binary(op->atom, &operands[depth - 1], operands[depth])) {
            depth--;
        } else {
            return FALSE;
        }
    }
    *result = operands[depth];
    return TRUE;
}

static ThaStep step_by_rule(const ThaFrameCursor *cursor, const ThaFrameRule *rule, guint64 *caller)
{
    if (rule->is_outermost)
        return THA_STEP_OUTERMOST;

    guint64 frame_address = 0;
    const Operation *expression = rule->operations;
    for (const Operation *op = expression; op < rule->operations + rule->n_operations; op++) {
        if (op->atom != OP_RESTORE)
            continue;
        /* In an epilogue, registers that were popped are still said to be below the stack pointer. They keep the
         * value that they have. */
        if (!evaluate(cursor, expression, frame_address, &caller[op->reg]) &&
            (op->reg == THA_REGISTER_STACK || op->reg == THA_REGISTER_RETURN))
            return THA_STEP_LOST;
        if (expression == rule->operations)
            frame_address = caller[THA_REGISTER_STACK];
        expression = op + 1;
    }
    return THA_STEP_CALLER;
}

static ThaStep step_by_frame_pointer(const ThaFrameCursor *cursor, guint64 *caller)
{
    guint64 frame = cursor->registers[THA_REGISTER_FRAME];
    caller[THA_REGISTER_STACK] = frame + 2 * sizeof frame;
    return read_stack(cursor, frame, &caller[THA_REGISTER_FRAME]) &&
                   read_stack(cursor, frame + sizeof frame, &caller[THA_REGISTER_RETURN])
               ? THA_STEP_CALLER
               : THA_STEP_LOST;
}

ThaStep tha_frame_cursor_step(ThaFrameCursor *cursor, const ThaFrameRule *rule)
{
    guint64 caller[THA_REGISTERS];
    memcpy(caller, cursor->registers, sizeof caller);
    ThaStep step = rule ? step_by_rule(cursor, rule, caller) : step_by_frame_pointer(cursor, caller);
    if (step != THA_STEP_CALLER)
        return step;

    caller[THA_REGISTER_PC] = caller[THA_REGISTER_RETURN] & THA_CODE_ADDRESS_MASK;
    if (caller[THA_REGISTER_PC] == 0)
        return rule ? THA_STEP_OUTERMOST : THA_STEP_LOST;
    /* Only a frame that was interrupted can have put nothing on the stack. This also ends every walk. */
    guint64 stack = cursor->registers[THA_REGISTER_STACK];
    if (caller[THA_REGISTER_STACK] < stack || (caller[THA_REGISTER_STACK] == stack && !cursor->interrupted))
        return THA_STEP_LOST;

    memcpy(cursor->registers, caller, sizeof caller);
    cursor->interrupted = rule && rule->is_signal_frame;
    return THA_STEP_CALLER;
}
