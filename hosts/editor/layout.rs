//! Which panels are where, and the file that remembers it.

use super::{
    notices::Notices,
    stored,
    viewport::{Facing, VIEWPORTS},
};
use anyhow::{Context, Result, ensure};
use egui_dock::{DockState, Node, NodeIndex, Split, Tree};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tab {
    Viewport(usize),
    Hierarchy,
    Inspector,
    Assets,
    Settings,
    Diagnostics,
}

/// The saved form of the dock's tree. It cannot be inconsistent, whereas the dock's own form would panic on a damaged
/// file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Pane {
    Tabs { tabs: Vec<Tab>, active: usize, collapsed: bool },
    Split { side_by_side: bool, fraction: f32, panes: Box<[Pane; 2]> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    panes: Pane,
    facings: [Facing; VIEWPORTS],
}

pub struct Layout {
    pub dock: DockState<Tab>,
    pub facings: [Facing; VIEWPORTS],
    file: PathBuf,
    saved: Option<Record>,
}

impl Layout {
    pub fn load(file: PathBuf, notices: &mut Notices) -> Self {
        let read = || -> Result<Record> {
            let record: Record = stored::read(&file)?;
            ensure!(record.panes.is_sound(&mut Vec::new()), "a panel is unknown, doubled or out of range");
            Ok(record)
        };
        let warn = |error: &_| notices.warn(&format!("the layout in {} is not used: {error}", file.display()));
        let remembered = file.exists().then(read).and_then(|record| record.inspect_err(warn).ok());
        let record = remembered.unwrap_or(Record { panes: Pane::around(Pane::viewport(0)), facings: Facing::ALL });
        Self { dock: record.panes.to_dock(), facings: record.facings, file, saved: Some(record) }
    }

    /// The standard panels, around one viewport or four.
    pub fn reset(&mut self, is_quad: bool) {
        let pair = |left, right| Pane::split(true, 0.5, Pane::viewport(left), Pane::viewport(right));
        let middle = if is_quad { Pane::split(false, 0.5, pair(0, 1), pair(2, 3)) } else { Pane::viewport(0) };
        self.dock = Pane::around(middle).to_dock();
    }

    /// Brings a panel to the front. One that is closed opens: a viewport beside another, the rest on the right.
    pub fn reveal(&mut self, tab: Tab) {
        let is_viewport = |tab: &Tab| matches!(tab, Tab::Viewport(_));
        let beside = self.dock.main_surface().find_tab_from(is_viewport).filter(|_| is_viewport(&tab));
        match (self.dock.find_tab(&tab), beside) {
            (Some(place), _) => self.dock.set_active_tab(place),
            _ if self.dock.main_surface().num_tabs() == 0 => self.dock = DockState::new(vec![tab]),
            (None, Some((node, _))) => _ = self.dock.main_surface_mut().split_right(node, 0.5, vec![tab]),
            (None, None) => _ = self.dock.main_surface_mut().split_right(NodeIndex::root(), 0.75, vec![tab]),
        }
    }

    /// Saves the layout if it has changed. A failed save is not retried until the next change.
    pub fn save_if_changed(&mut self) -> Result<()> {
        let panes = Pane::of(self.dock.main_surface(), NodeIndex::root());
        let record = panes.map(|panes| Record { panes, facings: self.facings });
        if record == self.saved {
            return Ok(());
        }
        self.saved = record;
        let Some(record) = &self.saved else { return Ok(()) };
        stored::write(&self.file, record)
            .with_context(|| format!("cannot remember the layout in {}", self.file.display()))
    }

    /// The fraction of each split. The dock clamps these to fit the window, and the caller restores them so that a
    /// small window does not change the layout.
    pub fn fractions(&mut self) -> impl Iterator<Item = &mut f32> {
        self.dock.main_surface_mut().iter_mut().filter_map(|node| match node {
            Node::Horizontal(split) | Node::Vertical(split) => Some(&mut split.fraction),
            _ => None,
        })
    }
}

impl Pane {
    fn tabs(tabs: &[Tab]) -> Self {
        Self::Tabs { tabs: tabs.into(), active: 0, collapsed: false }
    }

    fn viewport(index: usize) -> Self {
        Self::tabs(&[Tab::Viewport(index)])
    }

    fn split(side_by_side: bool, fraction: f32, first: Self, second: Self) -> Self {
        Self::Split { side_by_side, fraction, panes: Box::new([first, second]) }
    }

    fn around(middle: Self) -> Self {
        let left = Self::split(false, 0.5, Self::tabs(&[Tab::Hierarchy]), Self::tabs(&[Tab::Assets]));
        let right = Self::tabs(&[Tab::Inspector, Tab::Settings, Tab::Diagnostics]);
        Self::split(true, 0.19, left, Self::split(true, 0.69, middle, right))
    }

    fn is_sound(&self, seen: &mut Vec<Tab>) -> bool {
        match self {
            Self::Split { fraction, panes, .. } => {
                (0.0..=1.0).contains(fraction) && panes.iter().all(|pane| pane.is_sound(seen))
            }
            Self::Tabs { tabs, active, .. } => {
                let mut is_new = |&tab: &Tab| {
                    let is_new = !seen.contains(&tab) && !matches!(tab, Tab::Viewport(VIEWPORTS..));
                    seen.push(tab);
                    is_new
                };
                *active < tabs.len() && tabs.iter().all(&mut is_new)
            }
        }
    }

    fn of(tree: &Tree<Tab>, at: NodeIndex) -> Option<Self> {
        match tree.iter().nth(at.0)? {
            Node::Empty => None,
            Node::Leaf(leaf) => {
                let active = leaf.active.0.min(leaf.tabs.len().checked_sub(1)?);
                Some(Self::Tabs { tabs: leaf.tabs.clone(), active, collapsed: leaf.collapsed })
            }
            node @ (Node::Horizontal(split) | Node::Vertical(split)) => {
                let first = Self::of(tree, at.left())?;
                let second = Self::of(tree, at.right())?;
                Some(Self::split(node.is_horizontal(), split.fraction, first, second))
            }
        }
    }

    fn to_dock(&self) -> DockState<Tab> {
        let mut dock = DockState::new(vec![Tab::Hierarchy]);
        self.fill(dock.main_surface_mut(), NodeIndex::root());
        dock
    }

    /// Replaces the leaf at `at` with this pane.
    fn fill(&self, tree: &mut Tree<Tab>, at: NodeIndex) {
        match self {
            Self::Tabs { tabs, active, collapsed } => {
                tree[at] = Node::leaf_with(tabs.clone());
                tree[at].set_collapsed(*collapsed);
                tree.set_active_tab(at, *active);
            }
            Self::Split { side_by_side, fraction, panes } => {
                let split = if *side_by_side { Split::Right } else { Split::Below };
                let children = tree.split_tabs(at, split, *fraction, vec![Tab::Hierarchy]);
                panes.iter().zip(children).for_each(|(pane, child)| pane.fill(tree, child));
                let [a, b] = children.map(|child| tree[child].collapsed_leaf_count());
                let is_collapsed = children.iter().all(|&child| tree[child].is_collapsed());
                tree[at].set_collapsed_leaf_count(if *side_by_side { a.max(b) } else { a + b });
                tree[at].set_collapsed(is_collapsed);
            }
        }
    }
}
