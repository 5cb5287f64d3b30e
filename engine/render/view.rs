//! Views: their public settings, and the radiance image and history that the renderer keeps for each.

use super::{
    ids::{RenderTargetId, RenderViewId},
    overlay::Overlay,
    projection::ViewProjection,
    readback::Request,
    rect::{Rect, Viewport},
    scene::SceneId,
    stack::{Owner, StackRequest, ViewStack},
    view_pass::ViewPass,
};
use crate::{
    Error, Result,
    settings::RenderViewSettings,
    snapshot::{Camera, SectionPlane, Snapshot, Transform, ViewSnapshot},
    vulkan::{Format, Image, ImageInfo, ImageUse, Recorder},
};
use glam::UVec2;
use hecs::Entity;
use std::sync::Arc;

/// Where a view's projection and pose come from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ViewCamera {
    /// An entity with a [`Camera`]. Its projection and pose are read from each snapshot.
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
///
/// ```
/// # use farview::prelude::*;
/// # let mut session = EngineSession::new(RendererOptions::default().with_validation(true))?;
/// let target = session.renderer.create_offscreen_target(8, 8)?;
/// let view = session.renderer.create_view(target, Transform::IDENTITY)?;
/// // Draw only into the left half of the target.
/// session.renderer.view_mut(view)?.viewport = farview::Rect::new(0, 0, 4, 8).into();
///
/// let ticket = session.renderer.read_color(view)?;
/// session.run_frame(Frame::complete(0.0))?;
/// assert_eq!(ticket.wait()?.width, 4);
/// assert_eq!(session.renderer.view(view)?.history_frames(), 1);
/// # assert_eq!(session.renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct RenderView {
    /// The camera. Switching to another entity discards the view's history and restarts every effect.
    pub camera: ViewCamera,
    /// A pose in the world that is used instead of the camera's. Setting it leaves the world as it is.
    pub pose_override: Option<Transform>,
    /// A vertical field of view in degrees that is used instead of a perspective camera's own.
    pub fov_y_degrees: Option<f64>,
    /// The rectangle that its picture fills.
    pub viewport: Viewport,
    /// If set, the only pixels of the target that it may touch.
    pub scissor: Option<Rect>,
    /// A snapshot to draw instead of the frame's, such as an earlier one or one of another world.
    pub snapshot: Option<Snapshot>,
    /// Its layers, and the settings in which it differs from its project.
    pub settings: RenderViewSettings,
    /// Lines and triangles over its picture. They stay until they are cleared.
    pub overlay: Overlay,
    /// Up to [`SectionPlane::MAX_COUNT`] planes. It shows only what none of them removes.
    pub sections: Vec<SectionPlane>,
    /// Compute passes of your own. Those at one point of the frame run in this order.
    pub passes: Vec<ViewPass>,
    history_frames: u64,
    is_cut: bool,
}

impl RenderView {
    /// Discards the view's temporal history, as a camera cut requires.
    pub fn cut_history(&mut self) {
        self.history_frames = 0;
        self.is_cut = true;
    }

    /// The number of frames that it has drawn since it was created, resized, cut or given another camera.
    pub fn history_frames(&self) -> u64 {
        self.history_frames
    }

    pub(super) fn snapshot_or<'a>(&'a self, frame_snapshot: &'a Snapshot) -> &'a Snapshot {
        self.snapshot.as_ref().unwrap_or(frame_snapshot)
    }

    pub(super) fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub(super) fn owner(&self, frame_snapshot: &Snapshot) -> Owner {
        let camera = if let ViewCamera::Entity(entity) = self.camera { Some(entity) } else { None };
        Owner { camera, world: self.snapshot_or(frame_snapshot).0.world_id }
    }

    pub(super) fn projection(&self, frame_snapshot: &Snapshot, size: UVec2) -> Result<ViewProjection> {
        let (camera, pose) = match self.camera {
            ViewCamera::Fixed(camera, pose) => (camera, pose),
            ViewCamera::Entity(entity) => {
                self.snapshot_or(frame_snapshot).camera(entity).ok_or(Error::NoSuchCamera(entity))?
            }
        };
        let camera = self.fov_y_degrees.map_or(camera, |degrees| camera.with_fov_y_degrees(degrees));
        ViewProjection::new(camera, self.pose_override.unwrap_or(pose), size)
    }
}

pub(super) struct ViewState {
    pub view: RenderView,
    pub target: RenderTargetId,
    pub radiance: Option<Arc<Image>>,
    pub stack: Option<ViewStack>,
    pub requests: Vec<Request>,
    /// The GPU scene that it last drew. A scene is kept for as long as some view refers to it.
    pub scene: Option<SceneId>,
    pub own_snapshot: ViewSnapshot,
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
            sections: Vec::new(),
            passes: Vec::new(),
            history_frames: 0,
            is_cut: false,
        };
        Self {
            view,
            target,
            radiance: None,
            stack: None,
            requests: Vec::new(),
            scene: None,
            own_snapshot: ViewSnapshot::default(),
        }
    }

    /// Frees its GPU resources and its history. They are recreated when it is next drawn.
    pub fn release(&mut self) {
        self.radiance = None;
        self.stack = None;
        self.scene = None;
    }

    /// Prepares its radiance image and its effect stack for the next frame.
    pub fn advance(&mut self, recorder: &mut Recorder, id: RenderViewId, request: &StackRequest<'_>) -> Result<()> {
        let size = request.projection.size;
        self.radiance.take_if(|radiance| radiance.size() != size);
        if self.radiance.is_none() || self.stack.as_ref().is_none_or(|stack| stack.owner != request.owner) {
            self.view.history_frames = 0;
        }
        if self.radiance.is_none() {
            let info = ImageInfo { size, format: Format::RGBA16_FLOAT, usage: ImageUse::Color };
            self.radiance = Some(Arc::new(recorder.create_image(&format!("view {}'s radiance", id.index()), info)?));
        }
        self.view.history_frames += 1;
        self.view.is_cut = false;
        self.stack = Some(ViewStack::next(self.stack.take(), request));
        Ok(())
    }
}
