use super::{
    Overlay, Rect, RenderTargetId, ViewProjection, Viewport,
    pyramids::Pyramids,
    readback::Request,
    scene::{GpuScene, Need, SceneId},
    slots::SlotId,
    stack::{Owner, StackRequest, ViewStack},
};
use crate::{
    Error, Result,
    settings::{DebugView, EffectiveRenderStack, RenderViewSettings},
    snapshot::{Camera, Snapshot, Transform},
    vulkan::{Buffer, Format, Image, ImageUse, Memory, Recorder},
};
use glam::UVec2;
use hecs::Entity;

/// Names a view. Once the view is destroyed, its id gives [`Error::StaleView`] for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RenderViewId(pub(super) SlotId);

impl RenderViewId {
    /// Its slot, which a later view may reuse. A target's views are drawn in ascending order of this.
    pub fn index(self) -> u32 {
        self.0.index
    }

    /// How many views have had this slot, this one included.
    pub fn generation(self) -> u32 {
        self.0.generation
    }
}

/// Where a view's projection and pose come from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ViewCamera {
    /// An entity with a [`Camera`], as each snapshot has it.
    Entity(Entity),
    /// A camera at a pose in the world, with no entity.
    Fixed(Camera, Transform),
}

impl From<Entity> for ViewCamera {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Transform> for ViewCamera {
    /// The default camera at this pose.
    fn from(pose: Transform) -> Self {
        Self::Fixed(Camera::default(), pose)
    }
}

/// One independent picture of a snapshot, in one rectangle of one target. Changes show in the next frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct RenderView {
    /// What it looks through. Giving it to another entity starts its effects afresh, and whole.
    pub camera: ViewCamera,
    /// A pose in the world that is used instead of the camera's. Setting it leaves the world as it is.
    pub pose_override: Option<Transform>,
    /// A vertical field of view in degrees that is used instead of a perspective camera's own.
    pub fov_y_degrees: Option<f64>,
    /// The rectangle that its picture fills.
    pub viewport: Viewport,
    /// If set, the only pixels of the target that it may touch.
    pub scissor: Option<Rect>,
    /// A snapshot that it draws instead of the frame's: a kept one, or another world's.
    pub snapshot: Option<Snapshot>,
    /// Its layers, and the settings in which it differs from its project.
    pub settings: RenderViewSettings,
    /// Lines and triangles over its picture. They stay until they are cleared.
    pub overlay: Overlay,
    history_frames: u64,
    is_cut: bool,
}

impl RenderView {
    /// Makes its next picture owe nothing to earlier ones, as after a camera cut.
    pub fn cut_history(&mut self) {
        (self.history_frames, self.is_cut) = (0, true);
    }

    /// The pictures that it has drawn since it was made, resized, cut or given to another camera.
    pub fn history_frames(&self) -> u64 {
        self.history_frames
    }

    pub(super) fn snapshot_or<'a>(&'a self, frame_snapshot: &'a Snapshot) -> &'a Snapshot {
        self.snapshot.as_ref().unwrap_or(frame_snapshot)
    }

    pub(super) fn has_marks(&self, stack: &EffectiveRenderStack) -> bool {
        self.overlay.needs_marks() || stack.settings.debug_view != DebugView::Off
    }

    pub(super) fn owner(&self, frame_snapshot: &Snapshot) -> Owner {
        let camera = if let ViewCamera::Entity(entity) = self.camera { Some(entity) } else { None };
        Owner { camera, world: self.snapshot_or(frame_snapshot).0.lineage }
    }

    pub(super) fn projection(&self, frame_snapshot: &Snapshot, size: UVec2) -> Result<ViewProjection> {
        let (mut camera, pose) = match self.camera {
            ViewCamera::Fixed(camera, pose) => (camera, pose),
            ViewCamera::Entity(entity) => {
                self.snapshot_or(frame_snapshot).camera(entity).ok_or(Error::NoSuchCamera(entity))?
            }
        };
        if let (Camera::Perspective(lens), Some(degrees)) = (&mut camera, self.fov_y_degrees) {
            lens.fov_y_degrees = degrees;
        }
        ViewProjection::new(camera, self.pose_override.unwrap_or(pose), size)
    }
}

pub(super) struct ViewState {
    pub view: RenderView,
    pub target: RenderTargetId,
    pub images: Option<ViewImages>,
    pub stack: Option<ViewStack>,
    pub pyramids: Option<Pyramids>,
    pub requests: Vec<Request>,
    /// The resident scene that it last drew, which is kept for as long as some view names it.
    pub scene: Option<SceneId>,
}

pub(super) struct ViewImages {
    pub radiance: Image,
    pub depth: Image,
    /// Its opaque radiance with mipmaps, while its scene has transmissive materials.
    pub backdrop: Option<Image>,
    /// The colour that translucent layers give the background, while its scene has any.
    pub tint: Option<Image>,
    /// Its diagnostic colours and which pixels show objects, while it or its overlay needs either.
    pub marks: Option<Image>,
    /// How many objects it outlines, and their ids.
    pub outlined: Option<Buffer>,
}

impl ViewState {
    pub fn new(target: RenderTargetId, camera: ViewCamera) -> Self {
        let view = RenderView {
            camera,
            pose_override: None,
            fov_y_degrees: None,
            viewport: Viewport::FULL,
            scissor: None,
            snapshot: None,
            settings: RenderViewSettings::default(),
            overlay: Overlay::default(),
            history_frames: 0,
            is_cut: false,
        };
        Self { view, target, images: None, stack: None, pyramids: None, requests: Vec::new(), scene: None }
    }

    /// Lets go of what it holds on the GPU, while it is not drawn.
    pub fn release(&mut self) {
        (self.images, self.stack, self.pyramids, self.scene) = (None, None, None, None);
    }

    /// Readies its images and its stack for one more picture.
    pub fn advance(
        &mut self,
        id: RenderViewId,
        recorder: &mut Recorder,
        scene: &GpuScene,
        request: &StackRequest,
    ) -> Result<()> {
        let is_cut = std::mem::take(&mut self.view.is_cut);
        match &mut self.stack {
            Some(stack) if is_cut => stack.cut(),
            Some(stack) if stack.is_owned_by(request.owner) => {}
            _ => self.view.history_frames = 0,
        }
        self.fit_images(id, recorder, request.projection.size, scene)?;
        self.fit_marks(recorder, request)?;
        self.view.history_frames += 1;
        ViewStack::apply(&mut self.stack, recorder, request)
    }

    fn fit_marks(&mut self, recorder: &mut Recorder, request: &StackRequest) -> Result<()> {
        let Some(ViewImages { marks, outlined, .. }) = &mut self.images else { return Ok(()) };
        let size = self.view.has_marks(&request.effective).then_some(request.projection.size);
        Image::fit(marks, recorder, "a view's marks", size, Format::RGBA8_UNORM, ImageUse::Color)?;
        let (ids, old) = (&self.view.overlay.outlined, outlined.take());
        if !ids.is_empty() {
            let (words, bytes) = ([&[ids.len() as u32], &ids[..]].concat(), (ids.len() as u64 + 1) * 4);
            let new = || Buffer::new(recorder.device(), "a view's outlined objects", bytes, Memory::Table);
            let buffer = old.filter(|buffer| buffer.size() >= bytes).map_or_else(new, Ok)?;
            recorder.upload(outlined.insert(buffer), &words)?;
        }
        Ok(())
    }

    /// Images of another size retire.
    fn fit_images(&mut self, id: RenderViewId, recorder: &mut Recorder, size: UVec2, scene: &GpuScene) -> Result<()> {
        let half = Format::RGBA16_FLOAT;
        let images = match self.images.take().filter(|images| images.depth.size() == size) {
            Some(images) => images,
            None => {
                self.view.history_frames = 0;
                let name = |part| format!("view {}'s {part}", id.index());
                let radiance = Image::new(recorder, &name("radiance"), size, half, ImageUse::Color)?;
                let depth = Image::new(recorder, &name("depth"), size, Format::DEPTH32_FLOAT, ImageUse::Depth)?;
                ViewImages { radiance, depth, backdrop: None, tint: None, marks: None, outlined: None }
            }
        };
        let ViewImages { backdrop, tint, .. } = self.images.insert(images);
        let optional = [
            (backdrop, Need::Backdrop, "a view's backdrop", ImageUse::Texture),
            (tint, Need::Translucent, "a view's tint", ImageUse::Color),
        ];
        for (image, need, name, purpose) in optional {
            Image::fit(image, recorder, name, scene.needs(need).then_some(size), half, purpose)?;
        }
        Ok(())
    }
}
