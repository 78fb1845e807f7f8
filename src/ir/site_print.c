/* Launch sites as text, for --dump=launches. */
#include <inttypes.h>

#include "ir/site.h"

static void print_expr(FILE *out, const Expr *expr)
{
    const char *name = expr->op == OP_ANY ? ((const Unknown *)expr->detail)->name : nullptr;
    if (expr->op == OP_CONST)
        fprintf(out, "%" PRId64,
                expr->type == TYPE_I1 ? (int64_t)expr->imm : sign_extended(expr->imm, type_bits(expr->type)));
    else if (!expr->count)
        fprintf(out, "%s#%u", name ? name : "", expr->id);
    for (unsigned i = 0; i < expr->count; i++) {
        fprintf(out, "%s%s", i ? "," : op_name(expr->op), i ? " " : "(");
        print_expr(out, expr->args[i]);
    }
    fputs(expr->count ? ")" : "", out);
}

static void print_labelled(FILE *out, const char *label, const Expr *expr)
{
    if (!expr)
        return;
    fputs(label, out);
    print_expr(out, expr);
}

static void print_site(FILE *out, const Kernel *kernel, const Site *site, const char *kind)
{
    fprintf(out, "launch of %s at %s:%u, %s%s", kernel->instance, site->file, site->line, kind,
            site->is_partial ? ", with some checks left out" : "");
    for (int i = 0; i < 6; i++)
        print_labelled(out, i == 0 ? "\n  block " : i == 3 ? "\n  grid " : ", ", site->sizes[i]);
    print_labelled(out, "\n  shared bytes ", site->shared_bytes);
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Slice *slice = &site->slices[i];
        fprintf(out, "\n  %s", kernel->params.items[i].name);
        print_labelled(out, " = ", site->values[i]);
        if (slice->buffer)
            fprintf(out, slice->buffer->op == OP_CONST ? " is null" : " in buffer #%u", slice->buffer->id);
        print_labelled(out, " at ", slice->offset);
        print_labelled(out, " of ", slice->bytes);
        if (slice->holding.width)
            fprintf(out, ", holding %" PRId64 " to %" PRId64, (int64_t)slice->holding.values.lo,
                    (int64_t)slice->holding.values.hi);
        if (slice->holding.below)
            fprintf(out, " and below %s", kernel->params.items[slice->holding.below - 1].name);
    }
    VEC_EACH (check, site->checks)
        print_labelled(out, "\n  if ", *check);
    fputc('\n', out);
}

void sites_print(FILE *out, const Kernel *kernel)
{
    if (!kernel->launches)
        return;
    VEC_EACH (launcher, kernel->launches->launchers) {
        VEC_EACH (site, launcher->alone)
            print_site(out, kernel, site, "for any caller");
        VEC_EACH (site, launcher->in_context)
            print_site(out, kernel, site, "in context");
    }
}
