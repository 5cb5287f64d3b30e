//! Change detection: dirty bits for the entities that changed since the last extraction. hecs records no writes, so the
//! world records them here.

use super::{MeshRenderer, MorphWeights, Name, ObjectValue, RaytracingExcluded, Simulated, Skin, Visibility};
use crate::{
    assets::{Atmosphere, Camera, DirectionalLight, Fog, Lighting, PointLight, SpotLight, Transform},
    settings::PostProcessVolume,
};
use hecs::{DynamicBundle, Entity};
use smallvec::SmallVec;
use std::any::TypeId;

/// The components that have a place in the world but are not drawn as meshes.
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

/// A set of flags that say which parts of an entity extraction must read again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Change(u8);

impl Change {
    pub const NONE: Self = Self(0);
    /// The transform changed. This is the common case, and extraction has a fast path for it.
    pub const TRANSFORM: Self = Self(1);
    /// The mesh, material, deformers or visibility changed, or the entity was spawned or despawned.
    pub const APPEARANCE: Self = Self(2);
    /// Only the name changed. That advances the revision, and affects nothing that is drawn.
    const NAME: Self = Self(4);
    /// One of the [`PLACED_COMPONENTS`] changed.
    const PLACED: Self = Self(8);

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    fn includes(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn of_type(component: TypeId) -> Self {
        let appearance = [
            TypeId::of::<MeshRenderer>(),
            TypeId::of::<Skin>(),
            TypeId::of::<MorphWeights>(),
            TypeId::of::<ObjectValue>(),
            TypeId::of::<Simulated>(),
            TypeId::of::<Visibility>(),
            TypeId::of::<RaytracingExcluded>(),
        ];
        match component {
            _ if component == TypeId::of::<Transform>() => Self::TRANSFORM,
            _ if component == TypeId::of::<Name>() => Self::NAME,
            _ if appearance.contains(&component) => Self::APPEARANCE,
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

/// The dirty bits of one block of entities.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockChanges {
    /// Every changed entity, including those in the two masks below.
    pub any: u64,
    pub appearance: u64,
    pub placed: u64,
}

/// How many entities a parallel query gives a thread at a time.
pub(super) const ENTITIES_PER_BATCH: usize = 512;

/// A set of entities, as blocks with a bit for each. Consecutive insertions into one block share an entry.
// Adjacent sets in a list are written by different threads. The alignment prevents false sharing.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct EntityBits {
    /// It has room for a batch of consecutive entities, so that filling it seldom allocates.
    earlier: SmallVec<[BlockMask; ENTITIES_PER_BATCH / BLOCK + 2]>,
    last: BlockMask,
}

impl EntityBits {
    #[inline]
    pub fn insert(&mut self, entity: Entity) {
        let BlockMask { block, bits } = BlockMask::of(entity);
        if block != self.last.block {
            self.earlier.push(std::mem::replace(&mut self.last, BlockMask { block, bits: 0 }));
        }
        self.last.bits |= bits;
    }
}

/// Some entities of one block, as a bit for each.
#[derive(Clone, Copy, Default)]
struct BlockMask {
    block: usize,
    bits: u64,
}

impl BlockMask {
    #[inline]
    fn of(entity: Entity) -> Self {
        Self { block: entity.id() as usize / BLOCK, bits: 1 << (entity.id() as usize % BLOCK) }
    }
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
        self.note_bits(BlockMask::of(entity), change);
    }

    pub(super) fn note_all(&mut self, entities: &EntityBits, change: Change) {
        let blocks = entities.earlier.iter().chain([&entities.last]).filter(|mask| mask.bits != 0);
        blocks.for_each(|&mask| self.note_bits(mask, change));
    }

    #[inline]
    fn note_bits(&mut self, mask: BlockMask, change: Change) {
        if change == Change::NONE {
            return;
        }
        self.revision += 1;
        if change != Change::NAME {
            self.mark_bits(mask, change);
        }
    }

    /// Returns a function that records the same change for many entities. A transform change in the same block as the
    /// previous one only sets a bit.
    #[inline]
    pub fn recorder(&mut self, change: Change) -> impl FnMut(Entity) {
        let mut moved_block = usize::MAX;
        move |entity| {
            let BlockMask { block: index, bits } = BlockMask::of(entity);
            if index == moved_block {
                self.blocks[index].any |= bits;
            } else {
                self.note(entity, change);
                moved_block = if change == Change::TRANSFORM { index } else { usize::MAX };
            }
        }
    }

    /// Marks an entity as dirty without advancing the revision, as when it inherits a change from its parent.
    #[inline]
    pub fn mark(&mut self, entity: Entity, change: Change) {
        self.mark_bits(BlockMask::of(entity), change);
    }

    #[inline]
    fn mark_bits(&mut self, BlockMask { block: index, bits }: BlockMask, change: Change) {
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

    /// Returns the dirty blocks in ascending order, and clears them.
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
