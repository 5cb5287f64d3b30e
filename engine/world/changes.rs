//! Which entities changed since the last extraction. hecs records no writes, so the world notes them here.

use super::{MeshRenderer, MorphWeights, Name, RaytracingExcluded, Skin, Visibility};
use crate::{
    assets::{Atmosphere, Camera, DirectionalLight, Fog, Lighting, PointLight, SpotLight, Transform},
    settings::PostProcessVolume,
};
use hecs::{DynamicBundle, Entity};
use std::any::TypeId;

/// The components that take a place in the world without being drawn themselves.
pub(crate) static PLACED_COMPONENTS: [TypeId; 8] = [
    TypeId::of::<Camera>(),
    TypeId::of::<DirectionalLight>(),
    TypeId::of::<PointLight>(),
    TypeId::of::<SpotLight>(),
    TypeId::of::<Lighting>(),
    TypeId::of::<Atmosphere>(),
    TypeId::of::<Fog>(),
    TypeId::of::<PostProcessVolume>(),
];

/// What extraction must look at again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Change(u8);

impl Change {
    pub const NONE: Self = Self(0);
    /// Its transform. This is the common change, and takes the fast way through extraction.
    pub const TRANSFORM: Self = Self(1);
    /// What it is: its mesh, material, visibility or existence.
    pub const APPEARANCE: Self = Self(2);
    /// Nothing that is drawn, though the revision counts it.
    const NAME: Self = Self(4);
    /// One of its [`PLACED_COMPONENTS`].
    const PLACED: Self = Self(8);

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    fn includes(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn of_type(component: TypeId) -> Self {
        let styles = [
            TypeId::of::<MeshRenderer>(),
            TypeId::of::<Skin>(),
            TypeId::of::<MorphWeights>(),
            TypeId::of::<Visibility>(),
            TypeId::of::<RaytracingExcluded>(),
        ];
        match component {
            _ if component == TypeId::of::<Transform>() => Self::TRANSFORM,
            _ if component == TypeId::of::<Name>() => Self::NAME,
            _ if styles.contains(&component) => Self::APPEARANCE,
            _ if PLACED_COMPONENTS.contains(&component) => Self::PLACED,
            _ => Self::NONE,
        }
    }

    pub fn of_bundle(bundle: &impl DynamicBundle) -> Self {
        bundle.with_ids(|components| components.iter().fold(Self::NONE, |all, &one| all.and(Self::of_type(one))))
    }
}

/// Entities are tracked in blocks of this many consecutive indices, a bit each.
pub(crate) const BLOCK: usize = u64::BITS as usize;
// Extraction writes the entities of one block into one chunk of the snapshot.
const _: () = assert!(BLOCK == crate::snapshot::CHUNK);

#[derive(Clone, Copy, Default)]
pub(crate) struct BlockChanges {
    /// Every changed entity, the appearance and placed ones too.
    pub any: u64,
    pub appearance: u64,
    pub placed: u64,
}

/// Some entities, as blocks with a bit for each. Those that follow each other in a block take one entry.
// Neighbours in a list are written by different threads, so each has a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct EntityBits {
    earlier: Vec<(usize, u64)>,
    last: (usize, u64),
}

impl EntityBits {
    #[inline]
    pub fn insert(&mut self, entity: Entity) {
        let (block, bit) = place_of(entity);
        if block != self.last.0 {
            self.earlier.push(std::mem::replace(&mut self.last, (block, 0)));
        }
        self.last.1 |= bit;
    }
}

#[inline]
fn place_of(entity: Entity) -> (usize, u64) {
    (entity.id() as usize / BLOCK, 1 << (entity.id() as usize % BLOCK))
}

#[derive(Default)]
pub(crate) struct Changes {
    pub revision: u64,
    blocks: Vec<BlockChanges>,
    touched: Vec<usize>,
}

impl Changes {
    #[inline]
    pub fn note(&mut self, entity: Entity, change: Change) {
        self.note_bits(place_of(entity), change);
    }

    pub(super) fn note_all(&mut self, entities: &EntityBits, change: Change) {
        let blocks = entities.earlier.iter().chain([&entities.last]).filter(|&&(_, bits)| bits != 0);
        blocks.for_each(|&bits| self.note_bits(bits, change));
    }

    #[inline]
    fn note_bits(&mut self, bits: (usize, u64), change: Change) {
        if change == Change::NONE {
            return;
        }
        self.revision += 1;
        if change != Change::NAME {
            self.mark_bits(bits, change);
        }
    }

    /// Notes one change of many entities. A move in the same block as the last costs only its bit.
    #[inline]
    pub fn noting(&mut self, change: Change) -> impl FnMut(Entity) {
        let mut moved_block = usize::MAX;
        move |entity| {
            let (index, bit) = place_of(entity);
            if index == moved_block {
                self.blocks[index].any |= bit;
            } else {
                self.note(entity, change);
                moved_block = if change == Change::TRANSFORM { index } else { usize::MAX };
            }
        }
    }

    /// Marks an entity without counting a revision, as when it inherits a change.
    #[inline]
    pub fn mark(&mut self, entity: Entity, change: Change) {
        self.mark_bits(place_of(entity), change);
    }

    #[inline]
    fn mark_bits(&mut self, (index, bits): (usize, u64), change: Change) {
        if index >= self.blocks.len() {
            self.blocks.resize(index + 1, BlockChanges::default());
        }
        let block = &mut self.blocks[index];
        if block.any == 0 {
            self.touched.push(index);
        }
        block.any |= bits;
        if change.includes(Change::APPEARANCE) {
            block.appearance |= bits;
        }
        if change.includes(Change::PLACED) {
            block.placed |= bits;
        }
    }

    pub fn touched(&self) -> impl Iterator<Item = (usize, BlockChanges)> + '_ {
        self.touched.iter().map(|&index| (index, self.blocks[index]))
    }

    /// The changed blocks in ascending order, leaving none.
    pub fn take(&mut self) -> Vec<(usize, BlockChanges)> {
        self.touched.sort_unstable();
        self.touched.drain(..).map(|index| (index, std::mem::take(&mut self.blocks[index]))).collect()
    }
}

/// The positions of a word's set bits, lowest first.
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
