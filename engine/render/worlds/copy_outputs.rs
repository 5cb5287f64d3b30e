//! Copies a group's outputs to their places in those of the step, on the host or in a shared buffer.

use super::{output::BatchOutput, pictures::Picture, posing::GroupPasses, request::Step, shared_buffer::SharedBuffer};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Pass, folded},
        passes::worlds::GroupOutputs,
        readback::READBACK,
        shaders,
    },
    vulkan::{Access, Buffer, Work},
};
use std::ops::Range;

/// With the alignment of its start, a part of this size fits the least `maxStorageBufferRange` that a device may have.
const MAX_PART_BYTES: u64 = (128 << 20) - 256;

pub(super) fn shared_destination<'a>(step: &Step<'a>, output: BatchOutput) -> Option<&'a SharedBuffer> {
    step.destinations.iter().find(|(own, _)| *own == output).map(|&(_, buffer)| buffer)
}

/// Copies the group's labels, or else its other outputs.
pub(super) fn copy_outputs(
    graph: &mut Graph,
    passes: &GroupPasses,
    step: &Step,
    on_host: &[(BatchOutput, Picture)],
    are_labels: bool,
) -> Result<()> {
    let mut pass = graph.pass("copy outputs");
    pass.read(&GroupOutputs);
    pass.access(READBACK, Access::Write);
    for (output, buffer) in passes.tables.outputs.iter().filter(|(output, _)| output.is_label() == are_labels) {
        let world_bytes = passes.desc.bytes_per_world(*output);
        let bytes = world_bytes * u64::from(passes.group.count);
        let start = world_bytes * u64::from(passes.group.first);
        if bytes == 0 {
            continue;
        }
        if let Some(shared) = shared_destination(step, *output) {
            copy_to_shared(&mut pass, buffer, shared, start..start + bytes)?;
        } else if let Some((_, picture)) = on_host.iter().find(|(own, _)| own == output) {
            pass.transfer()?.copy_buffer(buffer, 0..bytes, &picture.buffer, start);
        }
    }
    Ok(())
}

/// Fills a range of `shared` from the start of `source`.
fn copy_to_shared(pass: &mut Pass, source: &Buffer, shared: &SharedBuffer, bytes: Range<u64>) -> Result<()> {
    pass.transfer()?.acquire_external(&shared.0, bytes.clone());
    for start in bytes.clone().step_by(MAX_PART_BYTES as usize) {
        let size = MAX_PART_BYTES.min(bytes.end - start);
        let recorder = pass.transfer()?;
        recorder.add_work(Work::BYTE * size);
        let lead = recorder.bind_external(gpu::BIND_SHARED, &shared.0, start..start + size);
        let constants = gpu::CopyOutputConstants {
            source: source.index(),
            first_source_word: ((start - bytes.start) / 4) as u32,
            first_shared_word: (lead / 4) as u32,
            words: (size / 4) as u32,
        };
        let workgroups = folded(constants.words.div_ceil(gpu::COPY_WORKGROUP_WORDS));
        pass.dispatch(shaders::COPY_OUTPUT_COMP, &constants, workgroups)?;
    }
    pass.transfer()?.release_external(&shared.0, bytes);
    Ok(())
}
