/* Builds a Kernel from any control flow. A front end emits scalar instructions into blocks, keeps whatever changes in
 * variables or private objects, and writes no phis; build_finish brings that into the shape that ir.h describes.
 *
 * No step adds, drops, merges or moves an access to shared or global memory, other than in code that cannot run. */
#pragma once

#include "ir/ir.h"

typedef struct Builder Builder;

/* The kernel's arrays end up in `arena`; the builder lives in `scratch`. The current block is the entry. */
Builder *build_start(Arena *arena, Arena *scratch, Kernel *kernel, Loc declaration);
/* Drops the objects, locations and parameters of aggregates that nothing uses, and renumbers the rest. */
void build_finish(Builder *builder);
uint32_t build_size(const Builder *builder);

LocId build_loc(Builder *builder, Loc loc);
/* Sets the location of what is emitted from now on. */
void build_at(Builder *builder, LocId loc);

/* Each block is entered, filled and ended once. Nothing may jump to the entry. */
BlockId build_block(Builder *builder);
void build_enter(Builder *builder, BlockId block);
BlockId build_current(const Builder *builder);
void build_jump(Builder *builder, BlockId target);
void build_branch(Builder *builder, ValueId condition, BlockId if_true, BlockId if_false);
void build_end(Builder *builder, BlockEnd end);

/* `layout`, which may be nullptr, says how to cut a private object into scalars where its accesses do not. */
ObjectId build_object(Builder *builder, Object object, const Shape *layout);
/* Sets Object.size, which must be a value of the entry block. */
void build_object_size(Builder *builder, ObjectId object, ValueId size);
ValueId build_address(Builder *builder, ObjectId object);
ValueId build_param(Builder *builder, Param param);
/* The address of a new private scalar, of any type, I1 too. It must only be loaded and stored. */
ValueId build_variable(Builder *builder, Type type);

/* Appends `inst`, or gives an existing value that equals it. A value may be used wherever its block dominates. */
ValueId build_inst(Builder *builder, Inst inst);
ValueId build_const(Builder *builder, Type type, uint64_t bits);
ValueId build_undef(Builder *builder, Type type);
ValueId build_special(Builder *builder, Type type, Special special, unsigned dimension, unsigned flags);
ValueId build_unary(Builder *builder, Op op, Type type, ValueId a);
ValueId build_binary(Builder *builder, Op op, ValueId a, ValueId b);
ValueId build_select(Builder *builder, ValueId condition, ValueId if_true, ValueId if_false);
ValueId build_offset(Builder *builder, ValueId address, int64_t bytes);
ValueId build_load(Builder *builder, Type type, ValueId address);
void build_store(Builder *builder, ValueId address, ValueId value);

/* Extends or truncates an integer. */
ValueId build_resize(Builder *builder, ValueId value, Type type, bool is_signed);
/* Bits `shift` and up of a value, as a `type`; zeroes past its end. */
ValueId build_extract(Builder *builder, ValueId value, unsigned shift, Type type);
/* Reads the bytes of `parts`, laid end to end, from `offset` on as a `type`. */
ValueId build_reinterpret(Builder *builder, const ValueId *parts, uint32_t count, uint64_t offset, Type type);

Type build_type(const Builder *builder, ValueId value);
bool build_is_const(const Builder *builder, ValueId value, uint64_t *bits);

/* The integer type of a width, or VOID if there is none. */
Type integer_type(unsigned bits);
