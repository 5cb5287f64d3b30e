//! The copy of a snapshot that one view draws, if its section planes or its place change what there is to see.
//!
//! The copy lacks the objects that the planes remove, marks those that they pass through, and has a cap for each cut as one
//! more object. It gets a GPU scene of its own, so its cached shadows and its acceleration structures are the view's own too.
//! Shaders then only have to drop the removed fragments of the marked objects.

mod cap;
mod caps;

use super::{AssetTables, CHUNK, Chunk, Contents, Object, SectionPlane, Snapshot};
use crate::{Error, Result};
use caps::Caps;
use glam::DVec3;
use rayon::prelude::*;
use std::{collections::BTreeMap, sync::Arc};

#[derive(Default)]
pub(crate) struct ViewSnapshot {
    source: Snapshot,
    copy: Snapshot,
    /// Those of the source's chunks that the planes change, as they are then.
    cut_chunks: BTreeMap<usize, Arc<Chunk>>,
    caps: Caps,
}

impl ViewSnapshot {
    /// The result is the same snapshot as the last time if nothing has changed, and is `source` if the view needs no copy.
    pub fn update(&mut self, source: &Snapshot, planes: &[SectionPlane], eye: DVec3) -> Result<Snapshot> {
        Error::check_limit("a view", planes.len() as u64, "section planes", SectionPlane::MAX_COUNT as u64)?;
        let sections = planes.iter().map(|plane| plane.normalized()).collect::<Result<Vec<_>>>()?;
        // A shader may then cut out a surface, and so its shadow, by where it is seen from.
        let mut codes = source.0.assets.shaded().filter_map(|(_, entry)| entry.opacity_code());
        let eye = codes.any(|code| code.mentions(&["from_eye", "to_eye"])).then_some(eye);
        if sections.is_empty() && eye.is_none() {
            if !self.copy.0.sections.is_empty() || self.copy.0.eye.is_some() {
                *self = Self::default();
            }
            return Ok(source.clone());
        }
        if !(self.source.is_same(source) && self.copy.0.sections == sections && self.copy.0.eye == eye) {
            let mut contents = Contents { sections, eye, ..Contents::clone(&source.0) };
            self.cut(&mut contents);
            self.source = source.clone();
            self.copy = Snapshot(Arc::new(contents));
        }
        Ok(self.copy.clone())
    }

    fn cut(&mut self, contents: &mut Contents) {
        let Contents { chunks, assets, sections, .. } = &*contents;
        let before = &self.source.0;
        let stale: Vec<usize> = if self.copy.0.sections == *sections && have_same_bounds(assets, &before.assets) {
            chunks.differences(&before.chunks, Arc::ptr_eq).collect()
        } else {
            self.cut_chunks.clear();
            (0..chunks.end()).filter(|_| !sections.is_empty()).collect()
        };
        stale.iter().for_each(|index| _ = self.cut_chunks.remove(index));
        self.cut_chunks.par_extend(stale.into_par_iter().with_min_len(16).filter_map(|index| {
            let whole = chunks.get(index)?;
            let cut = whole.map(|object| cut_object(object?, assets, sections));
            (cut != **whole).then(|| (index, Arc::new(cut)))
        }));

        let mut cut_slots = Vec::new();
        for (&index, chunk) in &self.cut_chunks {
            *contents.chunks.slot_mut(index) = Some(chunk.clone());
            let places = (0..CHUNK).filter(|&place| chunk[place].is_some_and(|object| object.is_cut));
            cut_slots.extend(places.map(|place| index * CHUNK + place));
        }
        self.caps.add(contents, &cut_slots);
    }
}

fn have_same_bounds(a: &AssetTables, b: &AssetTables) -> bool {
    let has_movers = a.movers.capacity() > 0;
    a.meshes.is_same(&b.meshes)
        && a.poses.is_same(&b.poses)
        && a.movers.is_same(&b.movers)
        && (!has_movers || a.materials.is_same(&b.materials))
}

/// Returns `None` if none of it is left.
fn cut_object(mut object: Object, assets: &AssetTables, planes: &[SectionPlane]) -> Option<Object> {
    let bounds = assets.bounds(object.mesh);
    let is_drawn = !bounds.is_empty() && !object.is_degenerate();
    for plane in planes.iter().filter(|plane| is_drawn && plane.layers.intersects(object.layers)) {
        let plane = plane.in_frame(&object.transform());
        let middle = plane.dot(bounds.center().extend(1.0));
        let reach = plane.truncate().abs().dot(bounds.size()) / 2.0;
        if middle > reach {
            return None;
        }
        object.is_cut |= middle > -reach;
    }
    Some(object)
}
