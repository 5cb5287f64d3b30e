//! Forward kinematics for a batch: turns arrays of joint values into the poses of links.

use super::{
    joints::{Robot, find_joint},
    store::World,
};
use crate::{
    Error, Result,
    assets::{JointKind, Transform},
};
use glam::{DQuat, DVec3, DVec4};
use hecs::Entity;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

/// Turns the joint values of many worlds into the poses that a [`Batch`](crate::Batch) takes.
///
/// Make the batch with its [`bodies`](Self::bodies), and draw each step with its [`poses`](Self::poses). It keeps the
/// world as it was when it was made, so joints that it is not given stay at the values that they had then.
#[derive(Clone, Debug)]
pub struct Kinematics {
    bodies: Vec<Entity>,
    free_bodies: usize,
    joint_count: usize,
    /// One for each body after the free ones, with parents first.
    links: Vec<Link>,
}

#[derive(Clone, Debug)]
struct Link {
    /// The index of the nearest body above it.
    carrier: Option<usize>,
    /// Its pose in that body's frame, or else in the world's.
    rest: Transform,
    kind: JointKind,
    /// In its own frame. That of a prismatic joint has the length of the robot's scale.
    axis: DVec3,
    /// It has moved from `rest` by `multiplier` times the value in this column, plus `offset`.
    column: usize,
    multiplier: f64,
    offset: f64,
}

impl Kinematics {
    /// `joints` has the root of a robot and the name of one of its joints for each value. `free_bodies` are entities whose
    /// poses will be given as they are, such as a robot's base or the things that it handles.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if a joint is unknown, is fixed, mimics another or is listed twice, if its link is a free body,
    /// or if its robot is scaled unevenly.
    pub fn new(world: &World, free_bodies: &[Entity], joints: &[(Entity, &str)]) -> Result<Self> {
        let mut taken: HashSet<Entity> = free_bodies.iter().copied().collect();
        let mut links = Vec::new();
        for (column, &(root, name)) in joints.iter().enumerate() {
            let invalid = |reason: &str| Err(Error::invalid("joint", format!("{name:?} {reason}")));
            let robot = Robot::at(world, root);
            let leader = find_joint(&robot.joints, name)?;
            if !robot.joints[leader].is_free() {
                return invalid("is fixed or mimics another joint, so it has no value of its own");
            }
            for index in robot.moved_by(leader) {
                let entity = robot.links[index];
                if !taken.insert(entity) {
                    return invalid("is listed twice, or moves a link that is a body already");
                }
                let Some(link) = Link::of(world, &robot, index, column)? else {
                    return invalid("belongs to a robot that is scaled unevenly");
                };
                links.push((entity, link));
            }
        }
        links.sort_by_cached_key(|&(entity, _)| world.upwards(entity).count());
        let bodies = Vec::from_iter(free_bodies.iter().copied().chain(links.iter().map(|&(entity, _)| entity)));
        let indices: HashMap<Entity, usize> = bodies.iter().copied().zip(0..).collect();
        for (entity, link) in &mut links {
            link.carrier = world.upwards(*entity).skip(1).find_map(|above| indices.get(&above).copied());
            if let Some(carrier) = link.carrier {
                let to_carrier = world.body_pose(bodies[carrier])?.to_affine().inverse();
                link.rest = Transform::pose_of(&(to_carrier * link.rest.to_affine()));
            }
        }
        let links = links.into_iter().map(|(_, link)| link).collect();
        Ok(Self { bodies, free_bodies: free_bodies.len(), joint_count: joints.len(), links })
    }

    /// The free bodies, and then the links that the joints move.
    pub fn bodies(&self) -> &[Entity] {
        &self.bodies
    }

    /// The pose of each of the [`bodies`](Self::bodies) in each world. `free_poses` has one for each free body of each
    /// world, and `values` has one for each joint of each world. A pose is x, y, z and a quaternion x, y, z, w.
    ///
    /// A value that is not finite hides the links after its joint, as such a pose does.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if an array has the wrong length.
    pub fn poses(&self, worlds: usize, free_poses: &[[f64; 7]], values: &[f64]) -> Result<Vec<[f64; 7]>> {
        for (noun, given, each) in
            [("poses", free_poses.len(), self.free_bodies), ("values", values.len(), self.joint_count)]
        {
            if worlds.checked_mul(each) != Some(given) {
                return Err(Error::invalid(
                    "joints",
                    format!("there are {given} {noun}, and {worlds} worlds need {each} each"),
                ));
            }
        }
        let mut poses = vec![[0.0; 7]; worlds * self.bodies.len()];
        poses.par_chunks_mut(self.bodies.len().max(1)).with_min_len(256).enumerate().for_each(|(world, poses)| {
            poses[..self.free_bodies].copy_from_slice(&free_poses[world * self.free_bodies..][..self.free_bodies]);
            for (index, link) in self.links.iter().enumerate() {
                let carrier = link.carrier.map(|carrier| poses[carrier]);
                poses[self.free_bodies + index] = link.pose(carrier, values[world * self.joint_count + link.column]);
            }
        });
        Ok(poses)
    }
}

impl Link {
    /// It has no carrier yet. It is `None` if the link would not move rigidly.
    fn of(world: &World, robot: &Robot, index: usize, column: usize) -> Result<Option<Self>> {
        let joint = &robot.joints[index];
        let rest = world.body_pose(robot.links[index])?;
        let own_scale = world.get::<Transform>(robot.links[index]).map_or(DVec3::ONE, |local| local.scale);
        let frame = world.world_transform(robot.links[index])?.matrix3 * glam::DMat3::from_diagonal(own_scale.recip());
        let to_body = rest.to_affine().matrix3.transpose() * frame;
        let unit = to_body / to_body.determinant().cbrt();
        let is_rigid = (unit.transpose() * unit).abs_diff_eq(glam::DMat3::IDENTITY, 1e-6);
        // `unit` has no mirroring, which is how an axis of rotation transforms.
        let axis =
            if joint.kind == JointKind::Prismatic { to_body * joint.axis } else { (unit * joint.axis).normalize() };
        let (multiplier, offset) = joint.mimic.map_or((1.0, 0.0), |mimic| (mimic.multiplier, mimic.offset));
        let offset = offset - robot.value(index);
        Ok(is_rigid.then_some(Self { carrier: None, rest, kind: joint.kind, axis, column, multiplier, offset }))
    }

    fn pose(&self, carrier: Option<[f64; 7]>, value: f64) -> [f64; 7] {
        let Transform { mut translation, mut rotation, .. } =
            self.kind.moved(self.rest, self.axis, self.multiplier * value + self.offset);
        if let Some([x, y, z, quaternion @ ..]) = carrier {
            let turn = DQuat::from_vec4(DVec4::from(quaternion).normalize());
            translation = DVec3::new(x, y, z) + turn * translation;
            rotation = turn * rotation;
        }
        [translation.x, translation.y, translation.z, rotation.x, rotation.y, rotation.z, rotation.w]
    }
}
