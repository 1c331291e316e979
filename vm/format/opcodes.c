#include "opcodes.h"

#define ARITHMETIC_INFO(NAME, number, name, inputs, text) \
    [number] = {#NAME, {OPERAND_OUT, OPERAND_IN, (inputs) == 2 ? OPERAND_IN : OPERAND_NONE}, K_NONE, EFFECT_PURE},
#define OPCODE(NAME, number, a, b, c, k, effect, text) \
    [number] = {#NAME, {OPERAND_##a, OPERAND_##b, OPERAND_##c}, k, EFFECT_##effect},
const OpcodeInfo cti_opcodes[OP_COUNT] = {CT_ARITHMETIC(ARITHMETIC_INFO) CT_OPCODES(OPCODE)};

#define NATIVE_INFO(NAME, number, name, in, out, effect) [number] = {#name, in, out, EFFECT_##effect},
const NativeInfo cti_natives[NATIVE_COUNT] = {CT_NATIVES(NATIVE_INFO)};

uint32_t cti_operand_width(Operand operand, uint32_t c, uint32_t k, uint32_t results) {
    switch (operand) {
    case OPERAND_IN:
    case OPERAND_OUT: return 1;
    case OPERAND_IN_C:
    case OPERAND_OUT_C:
    case OPERAND_EDIT_C: return c;
    case OPERAND_IN_K:
    case OPERAND_EDIT_K: return k;
    case OPERAND_RESULTS: return results;
    default: return 0;
    }
}
