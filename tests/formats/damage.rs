//! Files that are damaged, or that ask for too much.

use super::*;

#[test]
fn a_mistake_is_named_with_its_line_or_offset() {
    assert_refused("a.obj", "v 0 0 0\nv 1 x 0\n", &["line 2", "\"x\" is not a number"]);
    assert_refused("a.obj", "v 0 0 0\n\nf 1 1 9\n", &["line 3", "vertex 9"]);
    assert_refused("a.obj", "v 0 0 0\nf 1 1 -2\n", &["line 2", "-2"]);
    assert_refused("a.obj", "", &["empty"]);
    assert_refused("a.obj", "<html>\n", &["line 1", "not a statement"]);
    assert_refused("a.stl", stl::solid("", 0.0).replace("1 0", "1,5 0"), &["line 5", "1,5"]);
    assert_refused("a.stl", stl::binary("", &[[Vec3::X; 3], [Vec3::NAN; 3]]), &["byte 184", "not finite"]);
    assert_refused("a.ply", ply::TRIANGLE.replace("3 0 1 2", "3 0 1 3"), &["line 14", "vertex 3"]);
    assert_refused("a.ply", ply::TRIANGLE.replace("float y", "real y"), &["line 6", "real"]);
    let collada = collada::document("", "", collada::NODE);
    assert_refused("a.dae", collada.replace("<p>0", "<p>7"), &["line 9", "past the last position"]);
    assert_refused("a.dae", collada.replace("</mesh>", ""), &["line 10", "XML"]);
    let arm = include_str!("../fixtures/arm.urdf");
    assert_refused("a.urdf", arm.replace(r#"child link="tip""#, r#"child link="toe""#), &["line 22", "toe"]);
    assert_refused("a.urdf", arm.replace(r#"parent link="base""#, r#"parent link="tip""#), &["line 12", "loop"]);
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl a\nKd 1 one 1");
    let message = load_model(folder.write("a.obj", "mtllib a.mtl")).err().unwrap().to_string();
    assert!(message.contains("a.mtl, line 2"), "{message}");
}

#[test]
fn a_count_that_the_file_cannot_hold_is_refused() {
    let mut stl = stl::binary("", &[[Vec3::X; 3]]);
    stl[80..84].fill(0xff);
    assert_refused("a.stl", stl, &["4294967295 triangles", "room for 1"]);
    assert_refused("a.ply", ply::TRIANGLE.replace("vertex 3", "vertex 4000000000"), &["promises 4000000000"]);
    assert_refused("a.ply", ply::TRIANGLE.replace("3 0 1 2", "4000000000 0 1 2"), &["line 14", "missing"]);
    let overstated = collada::document("", "", collada::NODE).replace("count=\"", "count=\"40000000");
    assert_eq!(load("a.dae", overstated).summary().triangles, 1);
}

#[test]
fn xml_cannot_multiply_itself_or_overflow_the_stack() {
    let entities = r#"<!DOCTYPE robot [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><robot><link name="&b;"/></robot>"#;
    assert_refused("a.urdf", entities, &["line 1", "entity"]);
    let nested = |depth| "<node>".repeat(depth) + collada::NODE + &"</node>".repeat(depth);
    assert_eq!(load("a.dae", collada::document("", "", &nested(20_000))).summary().triangles, 1);
    let endless = r##"<node id="a"><instance_node url="#a"/></node>"##;
    assert_refused("a.dae", collada::document("", "", endless), &["line 11", "instance themselves"]);
}

#[test]
fn no_cut_or_changed_byte_causes_a_panic() {
    let folder = Folder::new();
    let mut samples = Vec::from(text_samples().map(|(name, text)| (name, text.into_bytes())));
    samples.push(("b.stl", stl::binary("solid", &[[Vec3::X, Vec3::Y, Vec3::Z]; 2])));
    samples.push(("b.urdf", include_bytes!("../fixtures/arm.urdf").into()));
    let mut random = fastrand::Rng::with_seed(1);
    let mut refusals = 0;
    for (name, bytes) in samples {
        for _ in 0..150 {
            let at = random.usize(..bytes.len());
            let insert = random.choice([&b"-"[..], b"9e99", b"99999999999", b"\n", b" ", b"\xff", b"0", b"/"]).unwrap();
            for damaged in [bytes[..at].to_vec(), [&bytes[..at], insert, &bytes[at + 1..]].concat()] {
                let Err(error) = load_model(folder.write(name, damaged)) else { continue };
                assert!(error.to_string().contains(name), "{error}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 1000, "only {refusals} were refused");
}
