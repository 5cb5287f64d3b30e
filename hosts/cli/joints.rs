//! Finds the joints of the robots in a world by name.

use crate::entity_paths::EntityFinder;
use anyhow::{Result, bail, ensure};
use farview::{Entity, Joint, JointKind, World};

/// The most names that an error lists.
const LISTED_JOINTS: usize = 40;

pub struct RobotJoint {
    /// The root of its model.
    pub robot: Entity,
    pub joint: Joint,
    pub value: f64,
}

/// The joints of the models with these roots.
pub fn joints_of(world: &World, models: impl IntoIterator<Item = Entity>) -> Vec<RobotJoint> {
    let of_model =
        |robot| world.joints(robot).into_iter().map(move |(joint, _, value)| RobotJoint { robot, joint, value });
    models.into_iter().flat_map(of_model).collect()
}

/// `text` is a joint's name. Where several robots have that name, it needs the name or path of one, and a slash, before it.
pub fn find<'a>(joints: &'a [RobotJoint], text: &str, finder: &mut EntityFinder) -> Result<&'a RobotJoint> {
    ensure!(!joints.is_empty(), "there is no joint {text:?}, because the scene has no robot");
    let mut is_meant = |it: &&RobotJoint| match text.strip_suffix(&it.joint.name) {
        Some("") => true,
        Some(start) => start.strip_suffix('/').is_some_and(|robot| finder.find(robot).ok() == Some(it.robot)),
        None => false,
    };
    match Vec::from_iter(joints.iter().filter(&mut is_meant))[..] {
        [only] => Ok(only),
        [] => {
            let moving = joints.iter().filter(|it| it.joint.kind != JointKind::Fixed).map(|it| &it.joint.name);
            bail!("there is no joint {text:?}; those that move are {:?}", Vec::from_iter(moving.take(LISTED_JOINTS)))
        }
        _ => bail!("several robots have a joint {text:?}; put the name of one before it, as in \"left arm/{text}\""),
    }
}

/// A warning if the real joint could not reach this value, which is most often an angle in degrees.
pub fn check_limits(joint: &Joint, value: f64) -> Option<String> {
    let [lower, upper] = joint.limits.filter(|&[lower, upper]| !(lower..=upper).contains(&value))?;
    let unit = if joint.kind == JointKind::Prismatic { "metres" } else { "radians" };
    Some(format!("the joint {:?} is set to {value}, outside its limits of {lower} to {upper} {unit}", joint.name))
}
