//! The pool of transient images and buffers, which all views and targets share.
//!
//! A resource is free whenever the pool holds the only reference to it. The GPU may still be using it then, but a
//! resource is only ever handed out again under the same name, and barriers go by names.

use crate::{
    Result,
    vulkan::{Buffer, Device, Image, ImageInfo, Memory, Recorder, ResourceName},
};
use std::{collections::HashMap, sync::Arc};

#[derive(Default)]
pub(in crate::render) struct Pool {
    buffers: HashMap<(ResourceName, Memory), Vec<PooledBuffer>>,
    images: HashMap<(ResourceName, ImageInfo), ImageRing>,
}

struct PooledBuffer {
    buffer: Arc<Buffer>,
    /// The largest size that it was asked to have in this frame.
    peak: u64,
}

/// Images that are all alike. There may be thousands, one for each view.
#[derive(Default)]
struct ImageRing {
    images: Vec<Arc<Image>>,
    /// The first that may be free. It saves a search from the start for each view.
    next: usize,
    /// How many from the start were handed out in this frame.
    peak: usize,
}

impl Pool {
    /// A buffer of at least this size. The pool never clears one, so a caller that gets the very buffer that it had last
    /// time, under a name that nothing else uses, finds its contents unchanged. The shadow cache relies on that.
    pub fn buffer(
        &mut self,
        device: &Arc<Device>,
        name: ResourceName,
        memory: Memory,
        bytes: u64,
    ) -> Result<Arc<Buffer>> {
        // Sizes go in steps, so that a need that wavers does not allocate in every frame.
        let step = (bytes.next_power_of_two() / 16).max(64 << 10);
        let size = bytes.max(1).next_multiple_of(step).min(device.info().capabilities.max_buffer_bytes).max(bytes);
        let entries = self.buffers.entry((name, memory)).or_default();
        let index = entries.iter().position(|entry| Arc::strong_count(&entry.buffer) == 1).unwrap_or(entries.len());
        if entries.get(index).is_some_and(|entry| entry.buffer.size() >= bytes) {
            entries[index].peak = entries[index].peak.max(size);
        } else {
            if index < entries.len() {
                entries.remove(index);
            }
            entries
                .insert(index, PooledBuffer { buffer: Arc::new(Buffer::new(device, name, size, memory)?), peak: size });
        }
        Ok(entries[index].buffer.clone())
    }

    /// An image whose contents are undefined.
    pub fn image(&mut self, recorder: &mut Recorder, name: ResourceName, info: ImageInfo) -> Result<Arc<Image>> {
        let ring = self.images.entry((name, info)).or_default();
        let is_free = |image: &Arc<Image>| Arc::strong_count(image) == 1;
        // A handle's images are all released together, so either the first is free again or the search goes on.
        let start = if ring.images.first().is_some_and(is_free) { 0 } else { ring.next };
        let index = (start..ring.images.len()).find(|&index| is_free(&ring.images[index])).unwrap_or(ring.images.len());
        if index == ring.images.len() {
            ring.images.push(Arc::new(recorder.create_image(name, info)?));
        }
        ring.next = index + 1;
        ring.peak = ring.peak.max(ring.next);
        Ok(ring.images[index].clone())
    }

    pub fn bytes(&self) -> u64 {
        let buffers = self.buffers.values().flatten().map(|entry| entry.buffer.size());
        let images = self.images.values().flat_map(|ring| &ring.images).map(|image| image.bytes());
        buffers.chain(images).sum()
    }

    /// Lets go of all that is beyond what the frame since [`Self::begin_frame`] needed.
    pub fn trim(&mut self) {
        self.buffers.values_mut().for_each(|entries| entries.retain(|entry| entry.buffer.size() <= entry.peak));
        self.images.retain(|_, ring| {
            ring.images.truncate(ring.peak);
            ring.peak > 0
        });
    }

    pub fn begin_frame(&mut self) {
        self.buffers.values_mut().flatten().for_each(|entry| entry.peak = 0);
        self.images.values_mut().for_each(|ring| ring.peak = 0);
    }
}
