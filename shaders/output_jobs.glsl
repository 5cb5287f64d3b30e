// For passes that write what tickets ask for as tightly packed rows. All jobs of a round go in one dispatch.

BUFFER(BIND_OUTPUT_JOBS) readonly buffer OutputJobs { OutputJob jobs[]; };
BUFFER(BIND_OUTPUT) writeonly buffer Output { uint words[]; };

// False if the thread has no pixel. `index` counts the job's pixels.
bool find_job(out uint job, out ivec2 pixel, out uint index) {
    job = constants.first_job;
    for (uint span = constants.job_count; span > 1; span -= span / 2) {
        if (jobs[job + span / 2].first_workgroup <= FOLDED_WORKGROUP) job += span / 2;
    }
    index = (FOLDED_WORKGROUP - jobs[job].first_workgroup) * TILE * TILE + gl_LocalInvocationIndex;
    pixel = ivec2(index % jobs[job].width + jobs[job].first_column, index / jobs[job].width + jobs[job].first_row);
    return index < jobs[job].pixel_count;
}
