// An exclusive prefix sum over a workgroup of SUM_THREADS threads (Hillis and Steele 1986, "Data Parallel Algorithms").
// It uses shared memory, so it assumes no subgroup size.

// The spare element keeps glslang from sharing this array's type with one in a buffer, whose stride Vulkan forbids here.
shared uint partial_sums[SUM_THREADS + 1];

// Returns the sum of the values of the earlier threads. Every thread of the workgroup must call it.
uint prefix_sum(uint value, out uint total) {
    uint thread = gl_LocalInvocationIndex;
    uint sum = value;
    for (uint span = 1; span < SUM_THREADS; span *= 2) {
        partial_sums[thread] = sum;
        barrier();
        sum += thread >= span ? partial_sums[thread - span] : 0;
        barrier();
    }
    partial_sums[thread] = sum;
    barrier();
    total = partial_sums[SUM_THREADS - 1];
    barrier();
    return sum - value;
}
