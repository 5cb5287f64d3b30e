#version 460
#pragma listed_by_pass
// Copies one output of a group of worlds to a buffer that is shared with another API. A data-centre card's shaders copy
// several times as fast as its copy engine.
#include "include/common.glsl"

#pragma host begin
const uint COPY_WORKGROUP_WORDS = 1024;

struct CopyOutputConstants {
    uint source;
    uint first_source_word;
    uint first_shared_word;
    uint words;
};
#pragma host end
PUSH_CONSTANTS(CopyOutputConstants);

const uint THREADS = 128;
const uint THREAD_WORDS = COPY_WORKGROUP_WORDS / THREADS;
layout(local_size_x = THREADS) in;

BUFFER(BIND_SHARED) writeonly buffer Shared { uint shared_words[]; };

void main() {
    uint first = FOLDED_WORKGROUP * COPY_WORKGROUP_WORDS + gl_LocalInvocationIndex;
    if (first >= constants.words) return;
    // All the loads come first, so that they are in flight together.
    uint words[THREAD_WORDS];
    [[unroll]] for (uint i = 0; i < THREAD_WORDS; i++) {
        uint index = min(first + i * THREADS, constants.words - 1);
        words[i] = ARRAY(uint_table, constants.source)[constants.first_source_word + index];
    }
    [[unroll]] for (uint i = 0; i < THREAD_WORDS; i++) {
        uint index = first + i * THREADS;
        if (index < constants.words) shared_words[constants.first_shared_word + index] = words[i];
    }
}
