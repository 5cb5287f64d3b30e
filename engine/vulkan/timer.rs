//! Measures each pass's GPU time, with one timestamp query between consecutive passes.

use super::{device::Device, error::During, retire::Garbage};
use crate::Result;
use ash::vk;
use std::{sync::Arc, time::Duration};

const POOL_SIZE: usize = 64;

/// The name of an interval that is not reported, because a recording times what is in it.
pub(super) const UNTIMED: &str = "";

pub(super) struct Timer {
    device: Arc<Device>,
    pools: Vec<vk::QueryPool>,
    /// The pass that starts at each timestamp.
    passes: Vec<&'static str>,
}

impl Timer {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), pools: Vec::new(), passes: Vec::new() }
    }

    /// Ends the previous pass's interval and starts that of `pass`. It does nothing if the queue has no timestamps or a
    /// query pool cannot be created.
    pub fn write_timestamp(&mut self, commands: vk::CommandBuffer, pass: &'static str) {
        let device = &self.device;
        let pool = self.passes.len() / POOL_SIZE;
        let query = (self.passes.len() % POOL_SIZE) as u32;
        if device.adapter.timestamp_bits == 0 {
            return;
        }
        if pool == self.pools.len() {
            let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
            // SAFETY: the device is alive.
            let Ok(raw) = (unsafe { device.raw.create_query_pool(&info.query_count(POOL_SIZE as u32), None) }) else {
                return;
            };
            device.raw.name(raw, "pass times");
            self.pools.push(raw);
        }
        // SAFETY: `commands` is recording outside a render pass, and each pool is reset before its first query.
        unsafe {
            if query == 0 {
                device.raw.cmd_reset_query_pool(commands, self.pools[pool], 0, POOL_SIZE as u32);
            }
            device.sync.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, self.pools[pool], query);
        }
        self.passes.push(pass);
    }

    /// Reads back and clears the pass timings. The submission must have completed.
    pub fn take_timings(&mut self) -> Result<Vec<(&'static str, Duration)>> {
        let passes = std::mem::take(&mut self.passes);
        let mut ticks = vec![0_u64; passes.len()];
        for (&pool, ticks) in self.pools.iter().zip(ticks.chunks_mut(POOL_SIZE)) {
            // SAFETY: these queries were all written by a submission that has completed.
            unsafe { self.device.raw.get_query_pool_results(pool, 0, ticks, vk::QueryResultFlags::TYPE_64) }
                .during("reading pass times")?;
        }
        Ok(self.intervals(&passes, &ticks))
    }

    pub fn passes(&self) -> &[&'static str] {
        &self.passes
    }

    /// Records a copy of the timestamps, as 64 bits each, for a recording whose next replay will overwrite them. `to` must have
    /// room for them from `offset`, a multiple of 8. `commands` must be recording, and follow those that write them.
    pub fn copy_timestamps(&self, commands: vk::CommandBuffer, to: vk::Buffer, offset: u64) {
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        for (index, (&pool, passes)) in self.pools.iter().zip(self.passes.chunks(POOL_SIZE)).enumerate() {
            let start = offset + (index * POOL_SIZE * 8) as u64;
            // SAFETY: the caller vouches for the command buffer and the range, and each of these queries has been written.
            unsafe {
                self.device.raw.cmd_copy_query_pool_results(commands, pool, 0, passes.len() as u32, to, start, 8, flags)
            };
        }
    }

    /// Each pass with the time from its timestamp to the next.
    pub fn intervals(&self, passes: &[&'static str], ticks: &[u64]) -> Vec<(&'static str, Duration)> {
        let adapter = &self.device.adapter;
        let duration = |pair: &[u64]| {
            let elapsed = pair[1].wrapping_sub(pair[0]) & u64::MAX >> (64 - adapter.timestamp_bits);
            Duration::from_nanos((elapsed as f64 * f64::from(adapter.limits.timestamp_period)) as u64)
        };
        let all = passes.iter().copied().zip(ticks.windows(2).map(duration));
        all.filter(|&(pass, _)| pass != UNTIMED).collect()
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.pools.iter().for_each(|&pool| self.device.retire(Garbage::QueryPool(pool)));
    }
}
