//! The parameters that a user's code declares with `uniform`, and their values.

use super::{flaw::Checked, tokens::Token};
use crate::assets::Color;
use serde::{Deserialize, Serialize};

/// The most numbers in all the parameters of one shader.
pub const MAX_WORDS: usize = 64;
pub const MAX_TEXTURES: usize = 8;

/// The value of a shader's parameter. Numbers, arrays, glam's vectors and colours convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, `true`, `false`, or two to four numbers in parentheses")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the GLSL type of that name")]
pub enum ShaderValue {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Vec4([f32; 4]),
}

macro_rules! conversions {
    ($($source:ty => |$value:ident| $converted:expr,)*) => {
        $(impl From<$source> for ShaderValue {
            fn from($value: $source) -> Self {
                $converted
            }
        })*
    };
}

conversions! {
    bool => |value| Self::Bool(value),
    i32 => |value| Self::Int(value),
    f32 => |value| Self::Float(value),
    f64 => |value| Self::Float(value as f32),
    [f32; 2] => |value| Self::Vec2(value),
    [f32; 3] => |value| Self::Vec3(value),
    [f32; 4] => |value| Self::Vec4(value),
    glam::Vec2 => |value| Self::Vec2(value.into()),
    glam::Vec3 => |value| Self::Vec3(value.into()),
    glam::Vec4 => |value| Self::Vec4(value.into()),
    Color => |color| Self::Vec4([color.r, color.g, color.b, color.a]),
}

impl ShaderValue {
    /// The zero of a GLSL type.
    pub(super) fn of_type(name: &str) -> Option<Self> {
        let zeros = [Self::Bool(false), Self::Int(0), Self::Float(0.0), Self::Vec2([0.0; 2]), Self::Vec3([0.0; 3])];
        zeros.into_iter().chain([Self::Vec4([0.0; 4])]).find(|zero| zero.type_name() == name)
    }

    pub(super) fn type_name(self) -> &'static str {
        match self {
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Vec2(_) => "vec2",
            Self::Vec3(_) => "vec3",
            Self::Vec4(_) => "vec4",
        }
    }

    /// The same value in the type of `other`, if it is finite and fits that. A colour fits a `vec3`.
    pub fn in_type_of(self, other: Self) -> Option<Self> {
        let converted = match (self, other) {
            (Self::Int(whole), Self::Float(_)) => Self::Float(whole as f32),
            (Self::Vec4([r, g, b, _]), Self::Vec3(_)) => Self::Vec3([r, g, b]),
            _ => self,
        };
        let is_finite = matches!(converted, Self::Int(_))
            || converted.words().into_iter().all(|word| f32::from_bits(word).is_finite());
        (converted.type_name() == other.type_name() && is_finite).then_some(converted)
    }

    pub(super) fn words(self) -> Vec<u32> {
        match self {
            Self::Bool(value) => vec![value.into()],
            Self::Int(value) => vec![value as u32],
            Self::Float(value) => vec![value.to_bits()],
            Self::Vec2(values) => values.map(f32::to_bits).into(),
            Self::Vec3(values) => values.map(f32::to_bits).into(),
            Self::Vec4(values) => values.map(f32::to_bits).into(),
        }
    }

    /// Reads a literal such as `-2.5` or `vec3(1, 0.5, 0)`, for a parameter of this value's type.
    fn parse(self, tokens: &[Token]) -> Option<Self> {
        let text = String::from_iter(tokens.iter().map(|token| token.text));
        let list = text.strip_prefix(self.type_name()).and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'));
        let list = list.unwrap_or(&text);
        let numbers = || list.split(',').map(|number| number.trim_end_matches(['f', 'F']).parse().ok()).collect();
        fn spread<const N: usize>(numbers: Option<Vec<f32>>) -> Option<[f32; N]> {
            match numbers?[..] {
                [one] => Some([one; N]),
                ref all => all.try_into().ok(),
            }
        }
        let value = match self {
            Self::Bool(_) => Self::Bool(list.parse().ok()?),
            Self::Int(_) => Self::Int(list.parse().ok()?),
            Self::Float(_) => Self::Float(spread::<1>(numbers())?[0]),
            Self::Vec2(_) => Self::Vec2(spread(numbers())?),
            Self::Vec3(_) => Self::Vec3(spread(numbers())?),
            Self::Vec4(_) => Self::Vec4(spread(numbers())?),
        };
        value.in_type_of(self)
    }
}

/// What a shader declares as `uniform float speed = 2.0;`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShaderParameter {
    /// Its name in the shader.
    pub name: String,
    /// Its value unless another is given, which also says what type it has.
    pub default: ShaderValue,
}

#[derive(Default)]
pub struct Uniforms {
    pub parameters: Vec<ShaderParameter>,
    pub textures: Vec<String>,
}

impl Uniforms {
    /// `declaration` starts with `uniform` and ends with its semicolon.
    pub fn add(&mut self, declaration: &[Token]) -> Checked<()> {
        let form = || declaration[0].flaw("a parameter is declared by itself, as in `uniform vec2 wind = vec2(1, 0);`");
        let [_, kind, name, rest @ .., _] = declaration else { return Err(form()) };
        if kind.text == "sampler2D" && rest.is_empty() {
            self.textures.push(name.text.into());
        } else {
            let types = "a parameter is a bool, int, float, vec2, vec3 or vec4, or a sampler2D without a value";
            let zero = ShaderValue::of_type(kind.text).ok_or_else(|| kind.flaw(types))?;
            let default = match rest {
                [] => Some(zero),
                [equals, literal @ ..] if equals.text == "=" => zero.parse(literal),
                _ => None,
            };
            self.parameters.push(ShaderParameter { name: name.text.into(), default: default.ok_or_else(form)? });
        }
        let words: usize = self.parameters.iter().map(|parameter| parameter.default.words().len()).sum();
        if words > MAX_WORDS || self.textures.len() > MAX_TEXTURES {
            return Err(name.flaw(format!(
                "a shader can have up to {MAX_WORDS} numbers and {MAX_TEXTURES} textures as parameters"
            )));
        }
        Ok(())
    }

    /// The GLSL that gives each parameter its value. `prefix` starts their names.
    pub fn assignments(&self, prefix: &str) -> String {
        let mut glsl = String::new();
        let mut next_word = 0;
        for ShaderParameter { name, default } in &self.parameters {
            let words = next_word..next_word + default.words().len();
            next_word = words.end;
            let is_whole = matches!(default, ShaderValue::Bool(_) | ShaderValue::Int(_));
            let decode = if is_whole { "" } else { "uintBitsToFloat" };
            let parts = Vec::from_iter(words.map(|word| format!("{decode}(user_word({word}u))")));
            glsl += &format!("{prefix}{name} = {}({});\n", default.type_name(), parts.join(", "));
        }
        for (index, name) in self.textures.iter().enumerate() {
            glsl += &format!("{prefix}{name} = user_texture_at({index}u);\n");
        }
        glsl
    }
}
