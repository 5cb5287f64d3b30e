//! Whole models and the demo scenes, drawn by `farview render`.

use super::{Folder, succeeds};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/hosts/examples");

#[test]
fn the_demo_scenes_render_lit_and_without_warnings() {
    for (scene, views) in [("room.ron", 1), ("station.ron", 2)] {
        let folder = Folder::new();
        let options = "--gi raster --camera all --local-shadow-size 64 --aa taa --samples 2 --ao 0.5 --bloom 0.03";
        let mut command = folder.drawing(&format!("render -o out.png --report report.json {options}"));
        succeeds(command.arg(Path::new(EXAMPLES).join(scene)));
        assert_eq!(folder.json("report.json")["warnings"], serde_json::json!([]), "{scene}");
        let picture = folder.png("out.png");
        assert_eq!(picture.dimensions(), (64 * views, 64), "{scene}");
        for view in 0..views {
            let tile = image::imageops::crop_imm(&picture, 64 * view, 0, 64, 64).to_image();
            let colours = tile.pixels().collect::<HashSet<_>>().len();
            let green = tile.pixels().map(|pixel| u32::from(pixel[1])).sum::<u32>() / (64 * 64);
            assert!(colours > 500 && (30..200).contains(&green), "{scene} {view}: {colours} colours, mean {green}");
        }
    }
}

/// Set `FARVIEW_CORPUS` to a folder of models, such as Khronos's samples, to try those instead of the examples. That
/// folder or its parent must have a MANIFEST.tsv that gives the triangles of each model's default scene.
#[test]
fn every_model_of_the_corpus_renders_with_the_triangles_of_its_manifest() {
    let corpus = Path::new(&std::env::var_os("FARVIEW_CORPUS").unwrap_or(EXAMPLES.into())).canonicalize().unwrap();
    let folder = Folder::new();
    let models = models_under(&corpus);
    assert!(!models.is_empty(), "{} holds no models", corpus.display());
    let counts = corpus.ancestors().take(2).find_map(triangle_counts).expect("the corpus has no MANIFEST.tsv");
    let failure = |model: &PathBuf| {
        let output = folder.drawing("render -o out.png --report report.json").arg(model).output().unwrap();
        if !output.status.success() {
            return Some(format!(
                "{}: {}\n{}",
                model.display(),
                output.status,
                String::from_utf8_lossy(&output.stderr)
            ));
        }
        let Some(&listed) = counts.get(model) else {
            return Some(format!("{}: the manifest does not give its triangles", model.display()));
        };
        let drawn = &folder.json("report.json")["triangles"];
        (*drawn != listed).then(|| format!("{}: {drawn} triangles, and {listed} in the manifest", model.display()))
    };
    let mut failures: Vec<String> = models.iter().filter_map(failure).collect();
    failures.extend(models.iter().filter_map(|model| differs_from_plain_form(&folder, model)));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// From the `path` and `triangles` columns of the folder's MANIFEST.tsv, if it has one.
fn triangle_counts(folder: &Path) -> Option<HashMap<PathBuf, u64>> {
    let manifest = std::fs::read_to_string(folder.join("MANIFEST.tsv")).ok()?;
    let mut rows = manifest.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next()?;
    let [path, triangles] = ["path", "triangles"].map(|name| header.iter().position(|&own| own == name).expect(name));
    Some(rows.filter_map(|row| Some((folder.join(row.get(path)?), row.get(triangles)?.parse().ok()?))).collect())
}

/// Khronos's samples keep the forms of one model side by side. Draco's rounding moves edges and texels a little.
fn differs_from_plain_form(folder: &Folder, model: &Path) -> Option<String> {
    let form = model.parent()?.file_name()?.to_str()?;
    let name = model.file_stem()?.to_str()?;
    let plain = model.parent()?.with_file_name("glTF-Binary").join(format!("{name}.glb"));
    if !(["Duck", "RiggedSimple"].contains(&name) && ["glTF-Draco", "glTF-Quantized"].contains(&form) && plain.exists())
    {
        return None;
    }
    let [compressed, plain] = [&with_samplers_of(folder, model, &plain), &plain].map(|model| {
        // Each form would be simplified in its own way.
        let options = "--size 128x128 --cascades 0 --background transparent --detail-error 0";
        succeeds(folder.drawing(&format!("render -o out.png {options}")).arg(model));
        folder.png("out.png")
    });
    let covered = plain.pixels().filter(|pixel| pixel[3] > 0).count();
    let pairs = compressed.pixels().zip(plain.pixels());
    let differing = pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8)).count();
    (differing * 100 >= covered).then(|| format!("{}: {differing} of {covered} pixels differ", model.display()))
}

/// A copy of the model that filters its textures as the plain form does, since optimisers drop samplers.
fn with_samplers_of(folder: &Folder, model: &Path, plain: &Path) -> PathBuf {
    for file in model.parent().unwrap().read_dir().unwrap().map(Result::unwrap) {
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    const GLB_HEADERS: usize = 20;
    let bytes = std::fs::read(plain).unwrap();
    let plain: serde_json::Value =
        serde_json::Deserializer::from_slice(&bytes[GLB_HEADERS..]).into_iter().next().unwrap().unwrap();
    let name = model.file_name().unwrap().to_str().unwrap();
    let mut copy = folder.json(name);
    if let Some(samplers) = plain.get("samplers") {
        copy["samplers"] = samplers.clone();
        copy["textures"][0]["sampler"] = plain["textures"][0]["sampler"].clone();
    }
    folder.write(name, copy.to_string());
    folder.path(name)
}

fn models_under(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| models_under(&entry.unwrap().path())).collect();
    }
    let is_model =
        path.extension().is_some_and(|own| ["gltf", "glb"].iter().any(|kind| own.eq_ignore_ascii_case(kind)));
    is_model.then(|| path.to_owned()).into_iter().collect()
}
