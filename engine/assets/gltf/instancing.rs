//! Reads `EXT_mesh_gpu_instancing`.

use super::{
    Outcome, Source,
    accessor::Accessor,
    limits::Budget,
    schema::{Document, Instancing},
};
use crate::assets::Instances;

/// The number of instances. All attributes must agree on it, including an application's custom ones.
pub fn count(document: &Document, instancing: &Instancing) -> Outcome<usize> {
    let mut accessors = instancing.attributes.values();
    let first = *accessors.next().ok_or("its instances have no attributes")?;
    let count = document.accessors.get(first)?.count;
    for &index in accessors {
        let elements = document.accessors.get(index)?.count;
        if elements != count {
            return Err(format!("accessor {index} has {elements} elements for {count} instances"));
        }
    }
    Ok(count.0)
}

pub fn read(source: &Source, instancing: &Instancing, budget: &mut Budget) -> Outcome<Instances> {
    Ok(Instances {
        count: count(source.document, instancing)?,
        translations: attribute(source, instancing, "TRANSLATION", budget)?,
        rotations: attribute(source, instancing, "ROTATION", budget)?,
        scales: attribute(source, instancing, "SCALE", budget)?,
    })
}

fn attribute<const N: usize>(
    source: &Source,
    instancing: &Instancing,
    name: &str,
    budget: &mut Budget,
) -> Outcome<Vec<[f32; N]>> {
    let Some(&index) = instancing.attributes.get(name) else { return Ok(Vec::new()) };
    let accessor = Accessor::open(source, index, budget)?;
    budget.spend(accessor.count, size_of::<[f32; N]>())?;
    let values = accessor.all_floats();
    if !values.as_flattened().iter().all(|value| value.is_finite()) {
        return Err(format!("accessor {index} holds a {name} that is not finite"));
    }
    Ok(values)
}
