use super::{Folder, succeeds};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/hosts/examples");

#[test]
fn the_demo_scene_renders_without_warnings() {
    let folder = Folder::new();
    succeeds(folder.drawing("render -o out.png --report report.json").arg(Path::new(EXAMPLES).join("demo.gltf")));
    assert_eq!(folder.json("report.json")["warnings"], serde_json::json!([]));
    let colours = folder.png("out.png").pixels().collect::<HashSet<_>>().len();
    assert!(colours > 100, "it has {colours} colours");
}

/// Set `FARVIEW_CORPUS` to a folder of models, such as Khronos's samples, to try those instead of the examples.
#[test]
fn every_model_of_the_corpus_renders_or_is_refused_for_an_extension_that_it_requires() {
    let corpus = std::path::absolute(std::env::var_os("FARVIEW_CORPUS").unwrap_or(EXAMPLES.into())).unwrap();
    let (folder, models) = (Folder::new(), models_under(&corpus));
    assert!(!models.is_empty(), "{} holds no models", corpus.display());
    let failure = |model: &PathBuf| {
        let output = folder.drawing("render -o out.png").arg(model).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let is_refused = output.status.code() == Some(1) && message.contains("requires the extension \"");
        (!output.status.success() && !is_refused).then(|| format!("{}: {}\n{message}", model.display(), output.status))
    };
    let failures: Vec<String> = models.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn models_under(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| models_under(&entry.unwrap().path())).collect();
    }
    let is_model =
        path.extension().is_some_and(|own| ["gltf", "glb"].iter().any(|kind| own.eq_ignore_ascii_case(kind)));
    is_model.then(|| path.to_owned()).into_iter().collect()
}
