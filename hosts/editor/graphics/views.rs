//! Keeps each viewport's view and target as the editor wants them, and notices when their pictures would change.

use crate::{
    editor::{
        document::Document,
        viewport::{Handle, Tools, VIEWPORTS, Viewport, draw_overlay},
    },
    stage::DEFAULT_BACKGROUND,
};
use farview::{
    DebugView, EffectiveRenderStack, Entity, ObjectSource, Pick, Rect, RenderTargetId, RenderViewId, Renderer, Result,
    Snapshot, TextureHandle, Ticket, Transform, ViewCamera, ViewProjection, glam::UVec2,
};

/// What is to be drawn.
pub struct SceneToDraw<'a> {
    pub document: &'a mut Document,
    pub viewports: &'a mut [Viewport; VIEWPORTS],
    pub tools: &'a Tools,
    pub possessed: Option<usize>,
}

/// Everything that the viewports' pictures depend on. They are drawn again when it changes.
#[derive(PartialEq)]
struct PictureInputs {
    revision: u64,
    selection: Vec<Entity>,
    tools: Tools,
    is_playing: bool,
    possessed: Option<usize>,
    viewports: [ViewportInputs; VIEWPORTS],
}

#[derive(PartialEq)]
struct ViewportInputs {
    size: UVec2,
    scale: f32,
    camera: ViewCamera,
    debug_view: DebugView,
    highlighted_handle: Option<Handle>,
}

pub struct Slot {
    pub target: RenderTargetId,
    pub view: RenderViewId,
    texture: TextureHandle,
}

pub struct Views {
    pub slots: Vec<Slot>,
    /// Each viewport's effective stack in the last frame that drew the scene, or `None` if it is not shown.
    pub stacks: [Option<EffectiveRenderStack>; VIEWPORTS],
    pub snapshot: Snapshot,
    inputs: Option<PictureInputs>,
    /// A pending pick, the snapshot that its id refers to, and whether it extends the selection.
    pick: Option<(Ticket<Pick>, Snapshot, bool)>,
}

impl Views {
    /// Creates a target and a view for each viewport. The targets start suspended.
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let mut slot = |_| {
            let target = renderer.create_offscreen_target(0, 0)?;
            renderer.target_mut(target)?.clear_color = DEFAULT_BACKGROUND;
            let view = renderer.create_view(target, Transform::IDENTITY)?;
            Ok(Slot { target, view, texture: renderer.target_texture(target)? })
        };
        let slots = (0..VIEWPORTS).map(&mut slot).collect::<Result<_>>()?;
        Ok(Self { slots, stacks: [None; VIEWPORTS], snapshot: Snapshot::default(), inputs: None, pick: None })
    }

    pub fn forget_scene(&mut self) {
        self.inputs = None;
        self.pick = None;
        self.stacks = [None; VIEWPORTS];
    }

    pub fn texture(&self, number: u64) -> Option<TextureHandle> {
        Some(self.slots.get(usize::try_from(number).ok()?)?.texture.clone())
    }

    pub fn projection(&self, renderer: &mut Renderer, index: usize, viewport: &Viewport) -> Result<ViewProjection> {
        self.aim(renderer, index, viewport, None)?;
        renderer.projection(self.slots[index].view, &self.snapshot)
    }

    pub fn is_picking(&self) -> bool {
        self.pick.is_some()
    }

    pub fn take_pick(&mut self) -> Option<(Option<ObjectSource>, bool)> {
        let picture = self.pick.as_ref()?.0.try_read().transpose()?;
        let (_, snapshot, extends) = self.pick.take()?;
        Some((snapshot.object(picture.ok()?.get(0, 0)?.id), extends))
    }

    /// Returns whether the scene must be drawn anew.
    pub fn arrange(&mut self, renderer: &mut Renderer, scene: SceneToDraw<'_>) -> Result<bool> {
        let SceneToDraw { document, viewports, tools, possessed } = scene;
        let inputs = Some(PictureInputs {
            revision: document.revision(),
            selection: document.selection.clone(),
            tools: *tools,
            is_playing: document.is_playing(),
            possessed,
            viewports: viewports.each_ref().map(|it| ViewportInputs {
                size: it.size,
                scale: it.scale,
                camera: it.camera(),
                debug_view: it.debug_view,
                highlighted_handle: it.highlighted_handle,
            }),
        });
        if self.inputs == inputs && viewports.iter().all(|viewport| viewport.click.is_none()) {
            return Ok(false);
        }
        self.inputs = inputs;
        self.snapshot = document.snapshot();
        for (index, viewport) in viewports.iter_mut().enumerate() {
            let Slot { target, view, .. } = &self.slots[index];
            let click = viewport.click.take();
            let owner = document.catalog().camera.filter(|_| possessed == Some(index));
            renderer.resize_target(*target, viewport.size.x, viewport.size.y)?;
            self.aim(renderer, index, viewport, owner)?;
            renderer.view_mut(*view)?.overlay.clear();
            // If a view cannot be drawn, the frame reports the error.
            let Ok(projection) = renderer.projection(*view, &self.snapshot) else { continue };
            if !viewport.is_shown() {
                continue;
            }
            if owner.is_none() && tools.shows_overlays {
                draw_overlay(&mut renderer.view_mut(*view)?.overlay, document, viewport, projection, tools);
            }
            if let Some((pixel, extends)) = click.filter(|(pixel, _)| pixel.cmplt(viewport.size).all()) {
                self.pick = Some((renderer.pick(*view, pixel.x, pixel.y)?, self.snapshot.clone(), extends));
            }
        }
        Ok(true)
    }

    /// Call it after each frame, because ray tracing can become ready without any change to the scene.
    pub fn read_stacks(&mut self, renderer: &Renderer) {
        for (stack, slot) in self.stacks.iter_mut().zip(&self.slots) {
            let is_shown = renderer.target(slot.target).is_ok_and(|target| !target.is_suspended());
            *stack = renderer.effective_stack(slot.view, &self.snapshot).ok().filter(|_| is_shown);
        }
    }

    /// Sets the view's camera. The renderer rebuilds the view's stack if the owner has changed.
    fn aim(&self, renderer: &mut Renderer, index: usize, viewport: &Viewport, owner: Option<Entity>) -> Result<()> {
        let view = renderer.view_mut(self.slots[index].view)?;
        view.camera = owner.map_or_else(|| viewport.camera(), Into::into);
        view.pose_override = owner.is_none().then(|| viewport.pose());
        // The viewport is given in pixels, so that the projection is right before the target has taken its new size.
        view.viewport = Rect::new(0, 0, viewport.size.x, viewport.size.y).into();
        view.settings.debug_view = Some(viewport.debug_view).filter(|&debug_view| debug_view != DebugView::Off);
        Ok(())
    }
}
