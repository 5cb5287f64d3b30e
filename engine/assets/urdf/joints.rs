//! Reads the joints of a robot, and checks that they connect its links as trees.

use crate::assets::{
    Joint, JointKind, Mimic, Transform,
    codec::quoted,
    import::{Outcome, Warnings, xml::Element},
};
use glam::{DQuat, DVec3, EulerRot};
use std::collections::{HashMap, HashSet};

/// The longest chain of joints that mimic each other. A circle of them reaches this at once.
const MAX_MIMIC_CHAIN: usize = 256;

pub struct Joints<'a> {
    /// The links that are no joint's child.
    pub bases: Vec<Element<'a>>,
    /// Depth first, with the joints of one link in the file's order. Their nodes are not set yet.
    pub in_order: Vec<Joint>,
    /// The parent and the child of each.
    pub links: Vec<[Element<'a>; 2]>,
}

pub fn read<'a>(
    robot: Element<'a>,
    links: &HashMap<&str, Element<'a>>,
    warnings: &mut Warnings,
) -> Outcome<Joints<'a>> {
    let mut below = HashMap::<_, Vec<_>>::new();
    let mut children = HashSet::new();
    for joint in robot.all("joint") {
        let link = |role| {
            let end = joint.required_child(role)?;
            let name = end.required("link")?;
            links.get(name).copied().ok_or_else(|| end.mistake(format!("there is no link {}", quoted(name))))
        };
        let [parent, child] = [link("parent")?, link("child")?];
        if !children.insert(child) {
            return Err(joint.mistake("its child is the child of another joint too"));
        }
        below.entry(parent).or_default().push((joint, [parent, child]));
    }

    let bases = Vec::from_iter(robot.all("link").filter(|link| !children.contains(link)));
    let mut take_below = |link| below.remove(&link).into_iter().flatten().rev();
    let mut waiting = Vec::from_iter(bases.iter().rev().copied().flat_map(&mut take_below));
    let mut ordered = Vec::new();
    while let Some((joint, [parent, child])) = waiting.pop() {
        ordered.push((joint, [parent, child]));
        waiting.extend(take_below(child));
    }
    if let Some((joint, _)) = below.into_values().flatten().min_by_key(|(joint, _)| joint.0.range().start) {
        return Err(joint.mistake("the joints above it form a loop"));
    }

    let (elements, links): (Vec<_>, Vec<_>) = ordered.into_iter().unzip();
    let mut in_order = elements.iter().map(|&joint| read_joint(joint, warnings)).collect::<Outcome<Vec<_>>>()?;
    link_mimics(&mut in_order, &elements, warnings)?;
    Ok(Joints { bases, in_order, links })
}

/// The frame that an element's `<origin>` gives.
pub fn origin_of(element: Element) -> Outcome<Transform> {
    let Some(origin) = element.child("origin") else { return Ok(Transform::IDENTITY) };
    let [roll, pitch, yaw] = origin.numbers_in("rpy")?.unwrap_or_default();
    let translation = origin.numbers_in("xyz")?.unwrap_or_default().into();
    Ok(Transform::from_translation(translation).with_rotation(DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll)))
}

fn read_joint(joint: Element, warnings: &mut Warnings) -> Outcome<Joint> {
    let name = joint.required("name")?;
    let kind = match joint.required("type")? {
        "fixed" => JointKind::Fixed,
        "revolute" => JointKind::Revolute,
        "continuous" => JointKind::Continuous,
        "prismatic" => JointKind::Prismatic,
        kind @ ("floating" | "planar" | "spherical") => {
            warnings.add(&format!("the {kind} joint {} has no value to set; move its link instead", quoted(name)));
            JointKind::Fixed
        }
        kind => return Err(joint.mistake(format!("{} is not a type of joint", quoted(kind)))),
    };
    let mut axis = DVec3::X;
    if let Some(element) = joint.child("axis").filter(|_| kind != JointKind::Fixed) {
        let given = element.numbers_in("xyz")?.map_or(axis, DVec3::from);
        axis = given.try_normalize().ok_or_else(|| element.mistake("it has no direction"))?;
    }
    let mut limits = None;
    if let Some(limit) = joint.child("limit").filter(|_| matches!(kind, JointKind::Revolute | JointKind::Prismatic)) {
        // Exporters write zeros or infinities where no limit was set.
        let bound = |name| limit.attribute(name).map_or(Some(0.0), |_| limit.number_in(name).ok().flatten());
        limits = bound("lower").zip(bound("upper")).filter(|(lower, upper)| lower < upper).map(Into::into);
    }
    Ok(Joint { name: name.into(), kind, limits, mimic: None, node: 0, origin: origin_of(joint)?, axis })
}

/// Makes each mimic follow the joint at the end of its chain.
fn link_mimics(joints: &mut [Joint], elements: &[Element], warnings: &mut Warnings) -> Outcome<()> {
    let mut indices = HashMap::new();
    for (index, element) in elements.iter().enumerate() {
        if indices.insert(element.required("name")?, index).is_some() {
            return Err(element.mistake(format!("another joint is named {} too", quoted(&joints[index].name))));
        }
    }
    for (joint, element) in joints.iter_mut().zip(elements).filter(|(joint, _)| joint.kind != JointKind::Fixed) {
        let Some(mimic) = element.child("mimic") else { continue };
        let name = mimic.required("joint")?;
        let Some(&leader) = indices.get(name) else {
            warnings.add(&format!(
                "{} moves by itself, because there is no joint {}",
                quoted(&joint.name),
                quoted(name)
            ));
            continue;
        };
        let multiplier = mimic.number_in("multiplier")?.unwrap_or(1.0);
        joint.mimic = Some(Mimic { leader, multiplier, offset: mimic.number_in("offset")?.unwrap_or(0.0) });
    }
    for (index, element) in elements.iter().enumerate() {
        let chain = std::iter::successors(joints[index].mimic, |mimic| joints[mimic.leader].mimic);
        let through = |near: Mimic, far: Mimic| Mimic {
            leader: far.leader,
            multiplier: near.multiplier * far.multiplier,
            offset: near.value_for(far.offset),
        };
        joints[index].mimic = chain.take(MAX_MIMIC_CHAIN).reduce(through);
        if joints[index].mimic.is_some_and(|mimic| joints[mimic.leader].mimic.is_some()) {
            return Err(element.mistake("it follows joints that mimic each other in a circle"));
        }
    }
    Ok(())
}
