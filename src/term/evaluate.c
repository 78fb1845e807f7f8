#include "term/evaluate.h"

void model_set(Model *model, Term term, Wide value)
{
    term_map_put(model->arena, &model->values, term, arena_copy(model->arena, &value, sizeof value));
}

void model_bind(Model *model, Term point, Wide value)
{
    if (term_map_get(&model->values, point))
        return;
    model_set(model, point, value);
    VEC_PUSH(model->arena, model->bindings, (Binding){point, value});
}

Term model_point(Model *model, Term application)
{
    Term args[application->count + 1];
    for (uint32_t i = 0; i < application->count; i++)
        args[i] = term_const(model->terms, wide_clamp(model_value(model, application->args[i])) % WIDE_LIMIT);
    return term_apply(model->terms, application->symbol, args, application->count);
}

static Wide checked(Model *model, Wide value)
{
    model->overflowed |= wide_is_huge(value);
    return wide_clamp(value);
}

static Wide derive_binary(Model *model, Term term)
{
    Wide a = model_value(model, term->args[0]), b = model_value(model, term->args[1]);
    switch (term->kind) {
    case TERM_DIV: return b > 0 ? wide_div(a, b) : 0;
    case TERM_MOD: return b > 0 ? wide_mod(a, b) : a;
    case TERM_BITAND: return a & b;
    default: return a ^ b;
    }
}

Wide model_derive(Model *model, Term term)
{
    Wide value = term->kind == TERM_PRODUCT ? 1 : term->value;
    switch (term->kind) {
    case TERM_CONST: return value;
    case TERM_SUM:
        for (uint32_t i = 0; i < term->count; i++)
            value = checked(model, value + checked(model, wide_mul(term->coefs[i], model_value(model, term->args[i]))));
        return value;
    case TERM_PRODUCT:
        for (uint32_t i = 0; i < term->count; i++)
            value = checked(model, wide_mul(value, model_value(model, term->args[i])));
        return value;
    case TERM_APPLY: {
        Term point = model_point(model, term);
        model_bind(model, point, range_nearest_zero(term->range));
        return model_value(model, point);
    }
    case TERM_ITE: return model_value(model, term->args[model_value(model, term->args[0]) ? 1 : 2]);
    case TERM_POW2: return WIDE_BIT(wide_mod(model_value(model, term->args[0]), 64));
    case TERM_TRUE: return 1;
    case TERM_FALSE: return 0;
    case TERM_GE: return model_value(model, term->args[0]) >= 0;
    case TERM_EQ: return model_value(model, term->args[0]) == 0;
    case TERM_NE: return model_value(model, term->args[0]) != 0;
    case TERM_AND:
    case TERM_OR:
        for (uint32_t i = 0; i < term->count; i++)
            if (model_value(model, term->args[i]) == (term->kind == TERM_OR))
                return term->kind == TERM_OR;
        return term->kind == TERM_AND;
    default: return derive_binary(model, term);
    }
}

Wide model_value(Model *model, Term term)
{
    if (term_is_const(term))
        return term->value;
    const Wide *known = term_map_get(&model->values, term);
    if (known)
        return *known;
    Wide value = model_derive(model, term);
    if (term->kind != TERM_SUM && term->count)
        model_set(model, term, value);
    return value;
}
