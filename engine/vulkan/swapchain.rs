//! A window's surface and swapchain, with recovery from an out-of-date swapchain or a lost surface.

#[cfg(feature = "test-hooks")]
use super::faults::SurfaceFault;
use super::{
    device::Device,
    draw::Framebuffer,
    error::During,
    image::{Format, create_view},
    presentation::{Window, can_present, create_surface, surface_error},
    queue::{Idle, Queue},
    recorder::Recorder,
};
use crate::{Error, Result};
use ash::{khr, vk};
use glam::UVec2;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// Acquiring times out, because a hidden window may never release an image and the application must stay responsive.
const ACQUIRE_TIMEOUT_NS: u64 = 100_000_000;
const PRESENT_TIMEOUT_NS: u64 = 2_000_000_000;
const ATTACHMENT_LAYOUT: vk::ImageLayout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;

/// The swapchain's state as the window system last reported it, from best to worst.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Status {
    Optimal,
    /// Still usable. It is rebuilt only if the window's size has changed.
    Suboptimal,
    OutOfDate,
    Lost,
}

struct SwapchainImage {
    raw: vk::Image,
    view: vk::ImageView,
    /// There is one semaphore per image, because only reacquiring the image proves that its last present has finished
    /// waiting.
    ready_to_present: vk::Semaphore,
}

pub(crate) struct Swapchain {
    device: Arc<Device>,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    raw: vk::SwapchainKHR,
    images: Vec<SwapchainImage>,
    /// A fence for each present that may not have finished, where the device offers them.
    present_fences: Vec<vk::Fence>,
    last_submission: u64,
    format: Format,
    size: UVec2,
    status: Status,
    #[cfg(feature = "test-hooks")]
    pub fault: Option<SurfaceFault>,
    /// Keeps the native window alive for as long as its surface.
    window: Arc<dyn Window>,
}

impl Swapchain {
    /// Makes the surface. There are no images until the first [`rebuild`](Self::rebuild).
    pub fn new(device: &Arc<Device>, window: Arc<dyn Window>) -> Result<Self> {
        device.check_presentation()?;
        let mut swapchain = Self::without_surface(device, window);
        swapchain.create_surface()?;
        swapchain.status = Status::OutOfDate;
        Ok(swapchain)
    }

    /// Creates a swapchain for the same window on another device, which must support presentation. Its first rebuild
    /// creates the surface, so `self` must have been dropped by then.
    pub fn for_new_device(&self, device: &Arc<Device>) -> Self {
        Self::without_surface(device, self.window.clone())
    }

    fn without_surface(device: &Arc<Device>, window: Arc<dyn Window>) -> Self {
        Self {
            device: device.clone(),
            surfaces: khr::surface::Instance::new(&device.instance.entry, &device.instance.raw),
            swapchains: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            surface: vk::SurfaceKHR::null(),
            raw: vk::SwapchainKHR::null(),
            images: Vec::new(),
            present_fences: Vec::new(),
            last_submission: 0,
            format: Format::RGBA8_UNORM,
            size: UVec2::ZERO,
            status: Status::Lost,
            #[cfg(feature = "test-hooks")]
            fault: None,
            window,
        }
    }

    fn create_surface(&mut self) -> Result<()> {
        let instance = &self.device.instance;
        let adapter = &self.device.adapter;
        // SAFETY: `self.window` keeps the window alive until the surface is gone.
        self.surface = unsafe { create_surface(instance, &*self.window) }?;
        if !can_present(instance, adapter, self.surface) {
            return Err(Error::Surface(format!("{} is not connected to its display", adapter.info.name)));
        }
        // SAFETY: the surface and the adapter belong to the same instance, and the adapter can present to it.
        let formats = unsafe { self.surfaces.get_physical_device_surface_formats(adapter.raw, self.surface) };
        // The picture is already sRGB-encoded, so prefer a UNORM format, which stores it unchanged.
        type F = vk::Format;
        let formats = formats.map_err(surface_error)?;
        let offers = |&format: &F| formats.contains(&vk::SurfaceFormatKHR { format, ..Default::default() });
        let format =
            [F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM, F::A2B10G10R10_UNORM_PACK32, F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB];
        self.format = Format(format.into_iter().find(offers).ok_or_else(|| surface_error("it has no sRGB format"))?);
        Ok(())
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// The extent of the swapchain's images, which may differ from the requested size.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Whether the swapchain has been reported suboptimal, out of date or lost since the last rebuild.
    pub fn may_need_rebuild(&self) -> bool {
        self.status != Status::Optimal
    }

    /// The extent that a new swapchain would have: the surface's current extent, or `requested` if it has none.
    pub fn size_for(&mut self, requested: UVec2) -> Result<UVec2> {
        if self.status == Status::Lost || requested.min_element() == 0 {
            return Ok(requested);
        }
        match self.capabilities() {
            Err(vk::Result::ERROR_SURFACE_LOST_KHR) => {
                self.status = Status::Lost;
                Ok(requested)
            }
            capabilities => Ok(choose_size(&capabilities.map_err(surface_error)?, requested)),
        }
    }

    /// Whether drawing at `size` needs a rebuild. This clears the suboptimal status, since rebuilding at the same size
    /// would not help.
    pub fn needs_rebuild(&mut self, size: UVec2) -> bool {
        if self.status == Status::Suboptimal {
            self.status = Status::Optimal;
        }
        self.status != Status::Optimal || size != self.size
    }

    pub fn has_images(&self) -> bool {
        self.raw != vk::SwapchainKHR::null()
    }

    /// Recreates the swapchain. `idle` is required if it [has images](Self::has_images). A window whose area is zero
    /// gets no images.
    pub fn rebuild(&mut self, requested: UVec2, idle: Option<&Idle>) -> Result<()> {
        assert!(idle.is_some() || !self.has_images(), "a swapchain in use is rebuilt only after a queue wait");
        self.release_images();
        if self.status == Status::Lost {
            self.destroy_surface();
            self.create_surface()?;
        }
        self.status = Status::OutOfDate;
        self.size = UVec2::ZERO;
        let capabilities = self.capabilities().map_err(surface_error)?;
        let size = choose_size(&capabilities, requested);
        if size.min_element() == 0 {
            return Ok(());
        }
        let max_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        // Use the lowest supported composite alpha bit, which is `OPAQUE` if that is supported.
        let alphas = capabilities.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(capabilities.min_image_count.max(3).min(max_images))
            .image_format(self.format.0)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alphas & alphas.wrapping_neg()))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: every choice comes from the surface's own capabilities. The old swapchain is idle, and is
        // retired by the call whether or not that succeeds, so it is destroyed either way.
        let created = unsafe {
            let created = self.swapchains.create_swapchain(&info, None);
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.raw), None);
            created
        };
        self.raw = created.map_err(surface_error)?;
        self.device.raw.name(self.raw, "window");
        // SAFETY: the swapchain was just made.
        for raw in unsafe { self.swapchains.get_swapchain_images(self.raw) }.map_err(surface_error)? {
            self.device.raw.name(raw, "window");
            let ready_to_present = self.device.binary_semaphore("ready to present")?;
            let image = self.images.push_mut(SwapchainImage { raw, view: vk::ImageView::null(), ready_to_present });
            image.view = create_view(&self.device, "window", raw, self.format, vk::ImageViewType::TYPE_2D)?;
        }
        self.status = Status::Optimal;
        self.size = size;
        Ok(())
    }

    /// Acquires an image, which this recorder or one that continues it must [draw](Self::begin_drawing) and present.
    /// `None` means that the frame should be skipped.
    pub fn acquire(&mut self, recorder: &mut Recorder) -> Result<Option<u32>> {
        if self.status > Status::Suboptimal {
            return Ok(None);
        }
        let semaphore = recorder.context.image_acquired;
        #[cfg(feature = "test-hooks")]
        if let Some(fault) = self.fault.take_if(|fault| *fault != SurfaceFault::PresentOutOfDate) {
            self.status = if fault == SurfaceFault::Lost { Status::Lost } else { Status::OutOfDate };
            return Ok(None);
        }
        // SAFETY: the swapchain is usable, and the semaphore's last wait completed before its context was reused.
        let result =
            unsafe { self.swapchains.acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NS, semaphore, vk::Fence::null()) };
        self.update_status(result.map(|(_, suboptimal)| suboptimal))?;
        let Ok((index, _)) = result else { return Ok(None) };
        self.device.counters.acquires.fetch_add(1, Relaxed);
        recorder.has_acquired = true;
        recorder.ready_to_present = Some(self.images[index as usize].ready_to_present);
        Ok(Some(index))
    }

    /// Makes the acquired image a colour attachment, which the first draw clears.
    pub fn begin_drawing(&self, recorder: &mut Recorder, index: u32) -> Framebuffer<'_> {
        let image = &self.images[index as usize];
        recorder.change_layout(image.raw, vk::ImageAspectFlags::COLOR, vk::ImageLayout::UNDEFINED, ATTACHMENT_LAYOUT);
        let attachment = vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(ATTACHMENT_LAYOUT);
        let mut framebuffer = Framebuffer::new(self.size);
        framebuffer.color = Some(attachment.load_op(vk::AttachmentLoadOp::CLEAR));
        framebuffer
    }

    /// Leaves the acquired image ready to present.
    pub fn end_drawing(&self, recorder: &mut Recorder, index: u32) {
        let image = self.images[index as usize].raw;
        recorder.change_layout(image, vk::ImageAspectFlags::COLOR, ATTACHMENT_LAYOUT, vk::ImageLayout::PRESENT_SRC_KHR);
    }

    pub fn present(&mut self, queue: &mut Queue, index: u32) -> Result<()> {
        // This is not set on acquire, because waiting for a submission that then failed would never return.
        self.last_submission = queue.submitted();
        self.destroy_signalled_fences();
        let swapchains = [self.raw];
        let indices = [index];
        let waits = [self.images[index as usize].ready_to_present];
        let mut info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        let fence;
        let mut fence_info;
        if self.device.adapter.has_present_fences {
            // SAFETY: the device is alive.
            fence = [unsafe { self.device.raw.create_fence(&vk::FenceCreateInfo::default(), None) }.during("a fence")?];
            self.device.raw.name(fence[0], "presented");
            self.present_fences.push(fence[0]);
            fence_info = vk::SwapchainPresentFenceInfoEXT::default().fences(&fence);
            info = info.push_next(&mut fence_info);
        }
        // SAFETY: the image is acquired, and the submission that draws it and signals its semaphore has been made.
        let result = unsafe { self.swapchains.queue_present(queue.raw, &info) };
        self.device.counters.presents.fetch_add(1, Relaxed);
        #[cfg(feature = "test-hooks")]
        let result = self.fault.take().map_or(result, |_| Err(vk::Result::ERROR_OUT_OF_DATE_KHR));
        self.update_status(result)
    }

    /// Whether it can be dropped without blocking. Without present fences this is `None`, and the caller must wait for
    /// the queue.
    pub fn is_finished(&mut self) -> Option<bool> {
        self.destroy_signalled_fences();
        let is_drawn = self.device.completed().unwrap_or(u64::MAX) >= self.last_submission;
        (self.device.adapter.has_present_fences || !self.has_images())
            .then_some(is_drawn && self.present_fences.is_empty())
    }

    /// Updates the status from the result of an acquire or present, where `Ok(true)` means suboptimal.
    fn update_status(&mut self, result: Result<bool, vk::Result>) -> Result<()> {
        self.status = match result {
            Ok(false) | Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => self.status,
            Ok(true) => Status::Suboptimal,
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Status::OutOfDate,
            Err(vk::Result::ERROR_SURFACE_LOST_KHR) => Status::Lost,
            Err(other) => return Err(other).during("presenting"),
        };
        Ok(())
    }

    fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR, vk::Result> {
        // SAFETY: the surface is alive unless it is lost, and callers replace a lost one first.
        unsafe { self.surfaces.get_physical_device_surface_capabilities(self.device.adapter.raw, self.surface) }
    }

    fn destroy_signalled_fences(&mut self) {
        let raw = &self.device.raw;
        // SAFETY: the fences are ours, and one is destroyed only after it has been signalled.
        unsafe {
            let finished = self.present_fences.extract_if(.., |&mut fence| raw.get_fence_status(fence) != Ok(false));
            finished.for_each(|fence| raw.destroy_fence(fence, None));
        }
    }

    /// Destroys the image views, semaphores and fences. Call it before destroying the swapchain.
    fn release_images(&mut self) {
        let raw = &self.device.raw;
        // SAFETY: callers have seen every submission that drew these images complete. A queue wait does not
        // formally cover presenting, so the present fences are waited for too, where there are any.
        unsafe {
            if !self.present_fences.is_empty() {
                let _ = raw.wait_for_fences(&self.present_fences, true, PRESENT_TIMEOUT_NS);
            }
            self.present_fences.drain(..).for_each(|fence| raw.destroy_fence(fence, None));
            for image in self.images.drain(..) {
                raw.destroy_image_view(image.view, None);
                raw.destroy_semaphore(image.ready_to_present, None);
            }
        }
    }

    fn destroy_surface(&mut self) {
        // SAFETY: the images have been released, and the swapchain goes before its surface.
        unsafe {
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.raw), None);
            self.surfaces.destroy_surface(std::mem::take(&mut self.surface), None);
        }
    }
}

impl Device {
    pub fn check_presentation(&self) -> Result<()> {
        let error = || Error::Surface(format!("{} cannot present", self.info().name));
        self.info().capabilities.presentation.then_some(()).ok_or_else(error)
    }
}

impl Drop for Swapchain {
    /// The renderer drops a swapchain once it [is finished](Self::is_finished) or the queue has been waited for.
    fn drop(&mut self) {
        let _ = self.device.wait_for(self.last_submission, &self.device.counters.pacing_waits);
        self.release_images();
        self.destroy_surface();
    }
}

fn choose_size(capabilities: &vk::SurfaceCapabilitiesKHR, requested: UVec2) -> UVec2 {
    let to_size = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
    let current = to_size(capabilities.current_extent);
    let min_size = to_size(capabilities.min_image_extent);
    let max_size = to_size(capabilities.max_image_extent);
    // On Wayland a surface takes its size from its swapchain.
    if current == UVec2::MAX { requested.max(min_size).min(max_size) } else { current }
}
