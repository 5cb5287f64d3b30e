//! Asking for rays, and being told what came of it.

use super::{Folder, succeeds};
use serde_json::{Value, json};

const SCENE: &str = r#"Scene(entities: [(name: "box", mesh: ()), (name: "helper", translation: (2, 0, 0), mesh: (), raytracing_excluded: true), (lighting: ())])"#;

#[test]
fn render_waits_for_rays_and_reports_them_and_what_they_leave_out() {
    let folder = Folder::new();
    folder.write("pair.ron", SCENE);
    let left_out = json!([{ "name": "helper", "reason": "excluded from ray tracing" }]);
    for (options, is_reference) in [("--gi raytraced", false), ("--reference", true)] {
        let render = format!("render pair.ron -o out.png --report report.json --samples 2 --size 32x32 {options}");
        succeeds(&mut folder.drawing(&render));
        let (report, picture) = (folder.json("report.json"), folder.read("out.png"));
        assert_eq!(report["gi"], json!({ "requested": "raytraced", "effective": "raytraced", "reason": null }));
        assert_eq!(report["ray_tracing"], json!({ "readiness": "ready", "left_out": left_out }));
        assert_eq!(report["views"][0]["settings"]["reference"], is_reference);
        succeeds(&mut folder.drawing(&render));
        assert!(folder.read("out.png") == picture, "{options} gave other bytes the second time");
    }
    let info: Value = serde_json::from_str(&succeeds(&mut folder.farview("info pair.ron --json"))).unwrap();
    assert_eq!(
        (&info["file"]["gi"]["requested"], &info["file"]["left_out_of_ray_tracing"]),
        (&json!("auto"), &left_out)
    );
}
