//! Asking for rays, and being told what came of it.

use super::{Folder, succeeds};
use serde_json::{Value, json};

const SCENE: &str = r#"Scene(project: Inline(gi: RayTraced, hdr: false), entities: [
    (name: "box", mesh: ()),
    (name: "helper", translation: (2, 0, 0), mesh: (), raytracing_excluded: true),
    (lighting: ()),
])"#;

#[test]
fn render_waits_for_rays_and_it_and_info_report_them_and_what_they_leave_out() {
    let folder = Folder::new();
    folder.write("pair.ron", SCENE);
    let left_out = json!([{ "name": "helper", "reason": "excluded from ray tracing" }]);
    let gi = json!({ "requested": "raytraced", "effective": "raytraced", "reason": null });
    let ray_tracing = json!({ "readiness": "ready", "forces_hdr": true, "left_out": left_out });
    for (options, is_reference) in [("--gi raytraced", false), ("--reference", true)] {
        let render = format!("render pair.ron -o out.png --report report.json --samples 2 --size 32x32 {options}");
        succeeds(&mut folder.drawing(&render));
        let report = folder.json("report.json");
        let picture = folder.read("out.png");
        assert_eq!([&report["gi"], &report["ray_tracing"]], [&gi, &ray_tracing]);
        assert_eq!(report["views"][0]["settings"]["reference"], is_reference);
        succeeds(&mut folder.drawing(&render));
        assert!(folder.read("out.png") == picture, "{options} gave other bytes the second time");
    }
    let info: Value = serde_json::from_str(&succeeds(&mut folder.farview("info pair.ron --json"))).unwrap();
    assert_eq!([&info["file"]["gi"], &info["file"]["ray_tracing"]], [&gi, &ray_tracing]);
    let text = succeeds(&mut folder.farview("info pair.ron"));
    let told = "raytraced gives raytraced; ray tracing ready; HDR forced; 1 left out\n  \
                left out of ray tracing: helper (excluded from ray tracing)\n";
    assert!(text.contains(told), "{text}");
}
