// Maps threads to the pixels of readback jobs, which are written as tightly packed rows. All the jobs of a round go in
// one dispatch. The pass declares `OutputRound round` in its constants.

BUFFER_TABLE(readonly, OutputJob, job_table);
BUFFER_TABLE(writeonly, uint, output_table);

#define JOB(index) ROW(job_table, constants.round.jobs, index)
#define OUTPUT_WORD(index) ARRAY(output_table, constants.round.words)[index]

// Returns false if the thread has no pixel. `index` is the pixel's number within its job.
bool find_job(out uint job, out ivec2 pixel, out uint index) {
    job = 0;
    for (uint span = constants.round.job_count; span > 1; span -= span / 2) {
        if (JOB(job + span / 2).first_workgroup <= FOLDED_WORKGROUP) job += span / 2;
    }
    index = (FOLDED_WORKGROUP - JOB(job).first_workgroup) * TILE * TILE + gl_LocalInvocationIndex;
    pixel = ivec2(index % JOB(job).width + JOB(job).first_column, index / JOB(job).width + JOB(job).first_row);
    return index < JOB(job).pixel_count;
}
