//! Transfer commands: uploads through staging memory, copies, fills, clears, blits and mipmap generation.

use super::{
    buffer::Buffer,
    image::{Format, Image, whole_image},
    recorder::Recorder,
    staging::Staged,
    work::Work,
};
use crate::Result;
use ash::vk;
use bytemuck::Pod;
use glam::{UVec2, Vec4};
use std::ops::Range;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

impl Recorder {
    /// Overwrites the elements of `buffer` at the ascending `indices`. `fill` writes their values, in that order,
    /// straight into the memory that they are copied from.
    pub fn upload_at<T: Pod>(&mut self, buffer: &Buffer, indices: &[usize], fill: impl FnOnce(&mut [T])) -> Result<()> {
        let runs = indices.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len());
        self.upload_runs(buffer, runs, indices.len(), fill)
    }

    /// Overwrites the start of `buffer`.
    pub fn upload<T: Pod>(&mut self, buffer: &Buffer, values: &[T]) -> Result<()> {
        self.upload_from(buffer, 0, values)
    }

    /// Overwrites `buffer` from the byte offset `start`.
    pub fn upload_from<T: Pod>(&mut self, buffer: &Buffer, start: u64, values: &[T]) -> Result<()> {
        let start: usize = start as usize;
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let run = std::iter::once(start..start + bytes.len());
        self.upload_runs(buffer, run, bytes.len(), |staged| staged.copy_from_slice(bytes))
    }

    fn upload_runs<T: Pod>(
        &mut self,
        buffer: &Buffer,
        runs: impl Iterator<Item = Range<usize>>,
        count: usize,
        fill: impl FnOnce(&mut [T]),
    ) -> Result<()> {
        let stride = size_of::<T>() as u64;
        if count == 0 {
            return Ok(());
        }
        let staged = self.context.staging.allocate(&self.context.device, count as u64 * stride)?;
        fill(bytemuck::cast_slice_mut(self.context.staging.bytes_mut(&staged)));

        let mut start = staged.bytes.start;
        let region = |run: Range<usize>| {
            let dst_offset = run.start as u64 * stride;
            let size = run.len() as u64 * stride;
            assert!(dst_offset + size <= buffer.size(), "an upload must fit its buffer");
            start += size;
            vk::BufferCopy { src_offset: start - size, dst_offset, size }
        };
        let regions: Vec<_> = runs.map(region).collect();
        self.copy_regions(self.context.staging.buffer(&staged).raw, buffer.raw, &regions);
        Ok(())
    }

    /// Records a copy from unwritten staging memory to the start of `buffer`. The GPU runs nothing before submission, so
    /// until then the host can fill that memory through [`Self::staged_bytes`]. A reusable recorder makes the copy once,
    /// before its first replay.
    pub fn upload_table(&mut self, buffer: &Buffer, size: u64) -> Result<Staged> {
        assert!(size <= buffer.size(), "an upload must fit its buffer");
        let staged = self.context.staging.allocate(&self.context.device, size)?;
        let staging = self.context.staging.buffer(&staged).raw;
        let region = vk::BufferCopy { src_offset: staged.bytes.start, dst_offset: 0, size };
        if self.is_reusable() {
            self.table_copies.push((staging, buffer.raw, region));
        } else {
            self.copy_regions(staging, buffer.raw, &[region]);
        }
        Ok(staged)
    }

    /// `staged` must come from this submission.
    pub fn staged_bytes(&mut self, staged: &Staged) -> &mut [u8] {
        self.context.staging.bytes_mut(staged)
    }

    /// The caller has checked that each region fits both buffers.
    pub(super) fn copy_regions(&mut self, from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy]) {
        let max_bytes = self.max_copy_bytes();
        let bytes: u64 = regions.iter().map(|region| region.size).sum();
        if bytes <= max_bytes {
            return self.record_copy(from, to, regions, bytes);
        }
        for region in regions {
            for done in (0..region.size).step_by(max_bytes as usize) {
                let size = max_bytes.min(region.size - done);
                let part =
                    vk::BufferCopy { src_offset: region.src_offset + done, dst_offset: region.dst_offset + done, size };
                self.record_copy(from, to, &[part], size);
            }
        }
    }

    fn record_copy(&mut self, from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy], bytes: u64) {
        self.add_work(Work::BYTE * bytes);
        let commands = self.commands();
        // SAFETY: the command buffer is recording outside a render pass, and each region fits both buffers.
        unsafe { self.device().raw.cmd_copy_buffer(commands, from, to, regions) };
    }

    /// The most that one command copies, so that a large upload can be spread over submissions.
    fn max_copy_bytes(&self) -> u64 {
        self.device().max_submission().count_of(Work::BYTE)
    }

    pub fn copy_buffer(&mut self, from: &Buffer, bytes: Range<u64>, to: &Buffer, dst_offset: u64) {
        let region = vk::BufferCopy { src_offset: bytes.start, dst_offset, size: bytes.end - bytes.start };
        assert!(bytes.end <= from.size() && dst_offset + region.size <= to.size(), "a copy must fit both buffers");
        self.copy_regions(from.raw, to.raw, &[region]);
    }

    /// Copies the elements at the ascending `indices` to the same places in another buffer.
    pub fn copy_at<T>(&mut self, from: &Buffer, to: &Buffer, indices: &[usize]) {
        let region = |run: &[usize]| {
            let start = (run[0] * size_of::<T>()) as u64;
            let size = (run.len() * size_of::<T>()) as u64;
            assert!(start + size <= from.size().min(to.size()), "a copy must fit both buffers");
            vk::BufferCopy { src_offset: start, dst_offset: start, size }
        };
        let regions: Vec<_> = indices.chunk_by(|a, b| a + 1 == *b).map(region).collect();
        if !regions.is_empty() {
            self.copy_regions(from.raw, to.raw, &regions);
        }
    }

    /// Reads back a range of a buffer. The bytes arrive in `Completed::feedback` once the submission has completed.
    pub fn send_feedback(&mut self, from: &Buffer, bytes: Range<u64>) -> Result<()> {
        assert!(bytes.end <= from.size(), "feedback must lie inside its buffer");
        let size = bytes.end - bytes.start;
        let staged = self.context.staging.allocate(&self.context.device, size)?;
        let region = vk::BufferCopy { src_offset: bytes.start, dst_offset: staged.bytes.start, size };
        self.copy_regions(from.raw, self.context.staging.buffer(&staged).raw, &[region]);
        self.context.feedback.push(staged);
        Ok(())
    }

    /// Zeroes the first `bytes`, a multiple of four.
    pub fn zero(&mut self, buffer: &Buffer, bytes: u64) {
        self.zero_range(buffer, 0..bytes);
    }

    pub fn zero_range(&mut self, buffer: &Buffer, bytes: Range<u64>) {
        let is_aligned = bytes.start.is_multiple_of(4) && bytes.end.is_multiple_of(4);
        assert!(bytes.end <= buffer.size() && is_aligned, "a fill must be whole words of its buffer");
        if !bytes.is_empty() {
            let commands = self.commands();
            // SAFETY: the command buffer is recording outside a render pass, and the range was just checked.
            unsafe { self.device().raw.cmd_fill_buffer(commands, buffer.raw, bytes.start, bytes.end - bytes.start, 0) };
        }
    }

    pub fn clear(&mut self, image: &Image, color: Vec4) {
        let value = vk::ClearColorValue { float32: color.into() };
        let all = [whole_image(vk::ImageAspectFlags::COLOR)];
        let commands = self.commands();
        // SAFETY: the command buffer is recording outside a render pass, and the image is a colour image.
        unsafe { self.device().raw.cmd_clear_color_image(commands, image.raw, GENERAL, &value, &all) };
    }

    /// Fills mip level 0 of an RGBA8 or RGBA16 image.
    pub fn copy_to_image(&mut self, from: &Buffer, image: &Image) {
        let pixel_bytes = if matches!(image.format, Format::RGBA16_FLOAT | Format::RGBA16_UNORM) { 8 } else { 4 };
        assert!(
            image.size().as_u64vec2().element_product() * pixel_bytes <= from.size(),
            "the buffer must hold every pixel"
        );
        let row_bytes = u64::from(image.size().x) * pixel_bytes;
        let max_rows = (self.max_copy_bytes() / row_bytes).clamp(1, image.size().y.into()) as u32;
        for first_row in (0..image.size().y).step_by(max_rows as usize) {
            let rows = max_rows.min(image.size().y - first_row);
            let region = vk::BufferImageCopy::default()
                .buffer_offset(u64::from(first_row) * row_bytes)
                .image_subresource(level(0))
                .image_offset(offset(UVec2::new(0, first_row), 0))
                .image_extent(extent(image.size().with_y(rows)));
            self.add_work(Work::BYTE * (u64::from(rows) * row_bytes));
            let commands = self.commands();
            // SAFETY: the command buffer is recording outside a render pass, and the buffer holds the whole level.
            unsafe { self.device().raw.cmd_copy_buffer_to_image(commands, from.raw, image.raw, GENERAL, &[region]) };
        }
    }

    /// Fills every mip level of a BC7 image (16 bytes per 4x4 block). The levels are tightly packed in `from`.
    pub fn copy_blocks_to_image(&mut self, from: &Buffer, image: &Image) {
        let mut end = 0;
        let region = |index: u32| {
            let start = end;
            let size = (image.size() >> index).max(UVec2::ONE);
            end += u64::from(size.x.div_ceil(4)) * u64::from(size.y.div_ceil(4)) * 16;
            vk::BufferImageCopy::default()
                .buffer_offset(start)
                .image_subresource(level(index))
                .image_extent(extent(size))
        };
        let regions: Vec<_> = (0..image.levels).map(region).collect();
        assert!(end <= from.size(), "the buffer must hold every block");
        self.add_work(Work::BYTE * end);
        let commands = self.commands();
        // SAFETY: the command buffer is recording outside a render pass, and the buffer holds every level whole.
        unsafe { self.device().raw.cmd_copy_buffer_to_image(commands, from.raw, image.raw, GENERAL, &regions) };
    }

    /// Copies an image with four bytes per pixel into a buffer, at the byte offset `start`, a multiple of four.
    pub fn copy_from_image(&mut self, image: &Image, to: &Buffer, start: u64) {
        let fits = start + image.size().as_u64vec2().element_product() * 4 <= to.size();
        assert!(fits && start.is_multiple_of(4), "a copy must fit its buffer");
        let region = vk::BufferImageCopy::default()
            .buffer_offset(start)
            .image_subresource(level(0))
            .image_extent(extent(image.size()));
        self.add_work(Work::BYTE * (image.size().as_u64vec2().element_product() * 4));
        let commands = self.commands();
        // SAFETY: the command buffer is recording outside a render pass, and the region was just checked.
        unsafe { self.device().raw.cmd_copy_image_to_buffer(commands, image.raw, GENERAL, to.raw, &[region]) };
    }

    /// Copies mip level 0, without conversion, between images of the same size with four bytes per pixel.
    pub fn copy_image(&mut self, from: &Image, to: &Image) {
        assert_eq!(from.size(), to.size(), "a copy is between images of one size");
        let region =
            vk::ImageCopy::default().src_subresource(level(0)).dst_subresource(level(0)).extent(extent(to.size()));
        let commands = self.commands();
        // SAFETY: the command buffer is recording outside a render pass, and the images are of one size.
        unsafe { self.device().raw.cmd_copy_image(commands, from.raw, GENERAL, to.raw, GENERAL, &[region]) };
    }

    /// Scales some rows of one colour image to fill the first level of another of the same format.
    pub fn blit_rows(&mut self, from: &Image, rows: Range<u32>, to: &Image) {
        let corner = UVec2::new(0, rows.start);
        let end = UVec2::new(from.size().x, rows.end);
        assert!(end.cmple(from.size()).all(), "a blit must stay inside its image");
        let blits = [vk::ImageBlit::default()
            .src_subresource(level(0))
            .src_offsets([offset(corner, 0), offset(end, 1)])
            .dst_subresource(level(0))
            .dst_offsets([vk::Offset3D::default(), offset(to.size(), 1)])];
        let commands = self.commands();
        let raw = &self.device().raw;
        // SAFETY: the command buffer is recording outside a render pass, both rectangles lie in their images,
        // and every device can blit our colour formats.
        unsafe { raw.cmd_blit_image(commands, from.raw, GENERAL, to.raw, GENERAL, &blits, vk::Filter::NEAREST) };
    }

    /// Generates the mip chain by blitting each level from the previous one, with a barrier before each. An sRGB image
    /// is filtered in linear space.
    pub fn make_mipmaps(&mut self, image: &Image) {
        self.blit_levels(image, 1);
    }

    /// The same for the levels from `first` on, which must not be 0.
    pub(super) fn blit_levels(&mut self, image: &Image, first: u32) {
        let corners = |level: u32| [vk::Offset3D::default(), offset((image.size() >> level).max(UVec2::ONE), 1)];
        for mip in first..image.levels {
            self.add_work(Work::PIXEL * (image.size() >> mip).as_u64vec2().element_product());
            self.commands();
            self.full_barrier();
            let blits = [vk::ImageBlit::default()
                .src_subresource(level(mip - 1))
                .src_offsets(corners(mip - 1))
                .dst_subresource(level(mip))
                .dst_offsets(corners(mip))];
            let commands = self.commands();
            let raw = &self.device().raw;
            // SAFETY: the command buffer is recording outside a render pass, both levels exist, and every
            // device can blit 8-bit and half-float RGBA with a linear filter. 16-bit UNORM is used only where it can.
            unsafe { raw.cmd_blit_image(commands, image.raw, GENERAL, image.raw, GENERAL, &blits, vk::Filter::LINEAR) };
        }
    }
}

fn level(mip_level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        mip_level,
        base_array_layer: 0,
        layer_count: 1,
    }
}

fn extent(size: UVec2) -> vk::Extent3D {
    vk::Extent3D { width: size.x, height: size.y, depth: 1 }
}

fn offset(at: UVec2, z: i32) -> vk::Offset3D {
    vk::Offset3D { x: at.x as i32, y: at.y as i32, z }
}
