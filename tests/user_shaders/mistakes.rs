//! What is wrong with a user's code is told at once, by its own file and line.

use super::*;
use farview::{Bounds, Error, PassDesc, PassImage, PassPoint, ShaderValue, Simulation};

const BODY: &str = "void surface(Point p, inout Surface s) {}";

#[track_caller]
fn assert_mistake<T: std::fmt::Debug>(result: farview::Result<T>, expected_line: usize, words: &str) {
    let Err(Error::Shader { file, line, reason, .. }) = result else {
        panic!("{result:?} is no mistake about {words}")
    };
    assert_eq!((file.as_str(), line), ("mine.glsl", expected_line), "{reason}");
    assert!(reason.contains(words) && !reason.contains("user0") && !reason.contains("User"), "{reason}");
}

#[test]
fn a_mistake_has_the_users_file_line_and_names() {
    let cases = [
        ("// one\n/* two\nthree */\nvoid surface(Point p, inout Surface s) {\n s.albeedo = vec3(1);\n}", 5, "albeedo"),
        ("#define TWICE(x) \\\n (2.0 * x)\nfloat f() { return TWICE(nothing); }", 3, "nothing"),
        ("float wave(float x) { return x; }\nvoid surface(Point p, inout Surface s) { wave(p); }", 2, "wave"),
        ("\nvoid surface(Point p) {}", 2, "void surface(Point p, inout Surface s)"),
        ("\nvoid surface(Point p, Surface s) {}", 2, "inout"),
        ("\nvoid surface(Surface s, inout Point p) {}", 2, "void surface(Point p, inout Surface s)"),
        (
            "float noise(vec3 at);\nvoid surface(Point p, inout Surface s) { s.metallic = noise(p.normal); }",
            2,
            "no body",
        ),
        ("\n\nvoid vertex(inout Vertex v) {}", 3, "max_displacement"),
        ("\nuniform mat4 turn;", 2, "a parameter is a bool"),
        ("uniform float a, b;", 1, "by itself"),
        ("\nlayout(binding = 0) buffer B { uint words[]; };", 2, "layout"),
        ("void surface(Point p, inout Surface s) {\n s.albedo = gl_FragCoord.xyz; }", 2, "gl_FragCoord"),
        ("void surface(Point p, inout Surface s) {\n s.alpha = dFdx(p.uv.x); }", 2, "dFdx"),
        ("\n#include \"include/scene.glsl\"", 2, "include"),
        ("float f() { return 1.0; }", 1, "surface"),
    ];
    for (source, line, words) in cases {
        assert_mistake(SurfaceShader::new("mine.glsl", source), line, words);
        assert_mistake(
            SurfaceShader::new("mine.glsl", &format!("\u{feff}{}", source.replace('\n', "\r\n"))),
            line,
            words,
        );
    }

    let desc = PassDesc::new("mine", PassPoint::AfterToneMap).writes(PassImage::Color);
    assert_mistake(
        desc.compile("mine.glsl", "void pass(View view, ivec2 pixel) {\n read_depth(pixel); }"),
        2,
        "read_depth",
    );
    let bounds = Bounds::between(DVec3::ZERO, DVec3::ONE);
    let source =
        "struct State { float age; };\nvoid simulate(Tick t, inout State s, inout Placement p) {\n s.size = 1.0; }";
    assert_mistake(Simulation::of_objects("mine.glsl", source, 1, bounds), 3, "size");
}

#[test]
fn no_cut_of_a_shader_makes_it_panic() {
    let refused = (0..SHADER.len()).step_by(7).filter(|&end| SurfaceShader::new("cut.glsl", &SHADER[..end]).is_err());
    assert!(refused.count() > SHADER.len() / 8);
    assert!(SurfaceShader::new("deep.glsl", &format!("float x = {}1.0;{BODY}", "(".repeat(100_000))).is_err());
}

#[test]
fn parameters_have_their_types_and_defaults() {
    let source = format!("uniform int rings = -3; uniform vec2 wind = vec2(0.5); uniform sampler2D map; {BODY}");
    let code = SurfaceShader::new("mine.glsl", &source).unwrap();
    let declared = Vec::from_iter(code.parameters().iter().map(|it| (it.name.as_str(), it.default)));
    assert_eq!(declared, [("rings", ShaderValue::Int(-3)), ("wind", ShaderValue::Vec2([0.5; 2]))]);
    assert_eq!(code.textures(), ["map"]);

    let refusal =
        |name, value: ShaderValue| MaterialShader::new(code.clone()).with(name, value).unwrap_err().to_string();
    assert!(refusal("ring", 1.into()).contains("rings"), "it lists those that there are");
    assert!(refusal("rings", 1.5.into()).contains("int"));
    assert!(refusal("wind", [f32::NAN; 2].into()).contains("finite"));
}

#[test]
fn a_pass_cannot_declare_what_would_not_work() {
    let source = "void pass(View view, ivec2 pixel) {}";
    let desc = || PassDesc::new("mine", PassPoint::AfterOpaque);
    let wrong = [
        desc(),
        desc().writes(PassImage::Depth),
        desc().writes(PassImage::Own("a b")),
        desc().writes(PassImage::Own("depth")),
    ];
    for desc in wrong {
        assert!(matches!(desc.compile("mine.glsl", source), Err(Error::Invalid { .. })));
    }
}
