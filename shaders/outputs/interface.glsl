// What the host tells the two shaders that pack views' outputs for reading back.

#pragma host begin
const uint OUTPUT_COLOR = 0;
const uint OUTPUT_DEPTH = 1;
const uint OUTPUT_NORMAL = 2;
const uint OUTPUT_ID = 3;
const uint OUTPUT_RADIANCE = 4;
const uint OUTPUT_PICK = 5;
const uint OUTPUT_FLOW = 6;

// Some rows of an output that a ticket asks for.
struct OutputJob {
    uint first_workgroup;
    uint view;
    uint mode;
    uint width;
    uint first_row;
    uint first_column;
    uint pixel_count;
    uint first_word;
};

// The jobs that fit the scratch buffer together.
struct OutputRound {
    Table jobs;
    uint job_count;
    uint words; // the scratch buffer
};
#pragma host end
