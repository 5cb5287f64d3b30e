// The arguments of the material whose shader is about to run. Include textures.glsl first.

BUFFER_TABLE(readonly, ShaderArguments, argument_table);

uint argument_row;
#define ARGUMENTS ARRAY(argument_table, scene_state.arguments)[argument_row]
#define IMAGE_IN(slot) texture_slots[slot].image
#include "user/arguments.glsl"

// Returns the number that `run_user_code` knows the material's shader by.
uint select_arguments(uint material) {
    argument_row = details[material].argument_row;
    return ARGUMENTS.numbers[USER_STAGE];
}
