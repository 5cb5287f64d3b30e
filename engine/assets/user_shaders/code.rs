//! A user's GLSL, checked and ready to be compiled into one of ours.
//!
//! Many users' shaders go into one pipeline, so each name that one declares gets a prefix of its own. A `uniform` becomes a
//! plain global, which is assigned before the code is called.

use super::{
    ShaderParameter, ShaderValue, declarations,
    flaw::{Checked, Flaw},
    glslang,
    parameters::{MAX_WORDS, Uniforms},
    tokens::{Token, tokenize},
};
use crate::{Error, Result, assets::MaterialTexture};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Stands for the prefix in the stored text.
const PREFIX_MARK: &str = "\u{1}";
const COMMON_INTERFACE: &str = include_str!("../../../shaders/user/interface.glsl");
const COMMON_NAMES: [(&str, &str); 5] = [
    ("sampler2D", "UserTexture"),
    ("textureLod", "user_texture_lod"),
    ("textureGrad", "user_texture_grad"),
    ("textureSize", "user_texture_size"),
    ("texture", "user_texture"),
];

/// What one kind of code may use, and what it may define.
pub struct Interface {
    pub glsl: &'static str,
    /// What users call each of the things that it declares, and what our shaders call it.
    pub names: &'static [(&'static str, &'static str)],
    /// The code has to define at least one.
    pub entry_points: &'static [EntryPoint],
}

pub struct EntryPoint {
    pub name: &'static str,
    /// As users write them, such as `inout Vertex v`.
    pub parameters: &'static [&'static str],
}

impl EntryPoint {
    fn signature(&self) -> String {
        format!("void {}({})", self.name, self.parameters.join(", "))
    }

    fn misdeclared(&self) -> String {
        format!("it has to be declared as `{}`", self.signature())
    }

    fn call_on_new_variables(&self) -> String {
        let types = self.parameters.iter().filter_map(|parameter| parameter.rsplit(' ').nth(1));
        let variables = String::from_iter(types.enumerate().map(|(index, kind)| format!("{kind} argument{index}; ")));
        let arguments = Vec::from_iter((0..self.parameters.len()).map(|index| format!("argument{index}")));
        format!("{variables}{}({});", self.name, arguments.join(", "))
    }

    /// Without its `inout`, it would compile and have no effect.
    fn check_qualifiers(&self, declaration: &[Token]) -> Checked<()> {
        let is_definition = matches!(declaration, [_, name, open, ..] if name.text == self.name && open.text == "(");
        let found =
            declaration.iter().take_while(|token| token.text != ")").filter(|token| token.text == "inout").count();
        let wanted = self.parameters.iter().filter(|parameter| parameter.starts_with("inout")).count();
        if is_definition && found < wanted { Err(declaration[1].flaw(self.misdeclared())) } else { Ok(()) }
    }
}

/// The values that have been given to some code's parameters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    pub values: BTreeMap<String, ShaderValue>,
    pub textures: BTreeMap<String, MaterialTexture>,
}

pub struct UserCode {
    pub file: String,
    /// Equal for equal code, in every run.
    pub hash: u64,
    pub interface: &'static Interface,
    text: String,
    uniforms: Uniforms,
    /// The line of each name that it declares at its top level.
    lines: HashMap<String, usize>,
    /// Each name that follows a dot.
    members: HashSet<String>,
}

impl UserCode {
    /// `amend` may add to the preprocessed text, within its lines. Its error is a reason.
    pub fn new(
        file: &str,
        source: &str,
        interface: &'static Interface,
        amend: impl FnOnce(String) -> Result<String, String>,
    ) -> Result<Self> {
        let build = || {
            if source.len() > MAX_SOURCE_BYTES || source.contains(['\0', '\u{1}']) {
                return Err(Flaw { line: 1, reason: format!("it is not text of up to {MAX_SOURCE_BYTES} bytes") });
            }
            let preprocessed = glslang::preprocess(source.trim_start_matches('\u{feff}'))?;
            let amended = amend(preprocessed).map_err(|reason| Flaw { line: 1, reason })?;
            let code = Self::parse(file, &amended, interface)?;
            code.check().map(|()| code)
        };
        build().map_err(|Flaw { line, reason }| Error::Shader { file: file.into(), line, reason })
    }

    fn parse(file: &str, source: &str, interface: &'static Interface) -> Checked<Self> {
        let tokens = tokenize(source);
        let mut uniforms = Uniforms::default();
        let mut lines = HashMap::new();
        let mut dropped = HashSet::new();
        for declaration in declarations::split(&tokens)? {
            lines.extend(declarations::names(declaration).iter().map(|name| (name.text.to_owned(), name.line)));
            interface.entry_points.iter().try_for_each(|entry| entry.check_qualifiers(declaration))?;
            if declaration[0].text == "uniform" {
                uniforms.add(declaration)?;
                let value = &declaration[3..declaration.len() - 1];
                dropped.extend(value.iter().chain([&declaration[0]]).map(|token| token.offset));
            }
        }

        let mut text = String::new();
        let mut copied = 0;
        for (token, is_member) in tokens.iter().zip(declarations::mark_members(&tokens)) {
            text += &source[copied..token.offset];
            copied = token.end();
            if !dropped.contains(&token.offset) {
                text += &rename(token, is_member, &lines, interface);
            }
        }
        let after_dots = tokens.array_windows().filter(|[dot, _]| dot.text == ".");
        let members = after_dots.map(|[_, member]| member.text.to_owned()).collect();
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        Ok(Self { file: file.into(), hash: hasher.finish(), interface, text, uniforms, lines, members })
    }

    /// The compiler reports a wrong signature, or a function without a body, only where that is called.
    fn check(&self) -> Checked<()> {
        let prefix = prefix_of(0);
        let glsl = format!("{}\n#line 1\n{}\n{}\n", self.interface.declarations(), self.text(0), self.stubs());
        let compile = |statements: &str| glslang::check(&format!("{glsl}\nvoid main() {{ {statements} }}"));
        let in_users_words = |reason: &str| self.interface.in_users_words(&reason.replace(&prefix, ""));
        compile("").map_err(|flaw| Flaw { reason: in_users_words(&flaw.reason), ..flaw })?;
        let defined = Vec::from_iter(self.interface.entry_points.iter().filter(|entry| self.defines(entry.name)));
        for entry in &defined {
            let call = entry.call_on_new_variables();
            let renamed =
                tokenize(&call).into_iter().map(|token| rename(&token, false, &self.lines, self.interface) + " ");
            compile(&String::from_iter(renamed).replace(PREFIX_MARK, &prefix)).map_err(|flaw| {
                let reason = match flaw.reason.contains("(body)") {
                    true => format!("`{}` calls a function that is declared, but has no body", entry.name),
                    false => entry.misdeclared(),
                };
                Flaw { line: self.lines[entry.name], reason }
            })?;
        }
        if defined.is_empty() {
            let wanted = Vec::from_iter(self.interface.entry_points.iter().map(EntryPoint::signature));
            return Err(Flaw { line: 1, reason: format!("it has to define `{}`", wanted.join("` or `")) });
        }
        Ok(())
    }

    /// A body for each function that the renderer will define.
    fn stubs(&self) -> String {
        let state_of = format!("{} {}(uint index);", self.name(0, "State"), self.name(0, "state_of"));
        let prototypes = self.interface.declarations()
            + if self.defines("simulate") && self.defines("state_of") { &state_of } else { "" };
        let stub = |prototype: &str| {
            let (result, _) = prototype.strip_suffix(");")?.split_once(' ')?;
            let body = if result == "void" { String::new() } else { format!("{result} none; return none;") };
            Some(format!("{} {{ {body} }} ", prototype.trim_end_matches(';')))
        };
        prototypes.lines().filter_map(stub).collect()
    }

    /// Its declarations, as the `number`th code of a pipeline.
    pub fn text(&self, number: usize) -> String {
        self.text.replace(PREFIX_MARK, &prefix_of(number))
    }

    /// What one of its names is in that text.
    pub fn name(&self, number: usize, name: &str) -> String {
        prefix_of(number) + name
    }

    /// The statements that load its parameters, and then call one of its functions.
    pub fn call(&self, number: usize, function: &str, arguments: &str) -> String {
        format!("{}{}({arguments});\n", self.uniforms.assignments(&prefix_of(number)), self.name(number, function))
    }

    pub fn defines(&self, name: &str) -> bool {
        self.lines.contains_key(name)
    }

    pub fn line_of(&self, name: &str) -> usize {
        self.lines.get(name).copied().unwrap_or(1)
    }

    /// Whether it may read or write a struct's member of one of these names.
    pub fn mentions(&self, members: &[&str]) -> bool {
        members.iter().any(|&member| self.members.contains(member))
    }

    pub fn parameters(&self) -> &[ShaderParameter] {
        &self.uniforms.parameters
    }

    pub fn textures(&self) -> &[String] {
        &self.uniforms.textures
    }

    /// The value in the type of the parameter, if it has such a parameter and the value fits.
    pub fn check_value(&self, name: &str, value: ShaderValue) -> Result<ShaderValue> {
        let Some(parameter) = self.parameters().iter().find(|parameter| parameter.name == name) else {
            let names = Vec::from_iter(self.parameters().iter().map(|parameter| &parameter.name));
            return Err(Error::invalid("parameter", format!("{} has no {name:?}; it has {names:?}", self.file)));
        };
        let kind = parameter.default.type_name();
        let reason = || format!("{name:?} of {} is a finite {kind}, and cannot be {value:?}", self.file);
        value.in_type_of(parameter.default).ok_or_else(|| Error::invalid("parameter", reason()))
    }

    pub fn check_texture(&self, name: &str) -> Result<()> {
        let reason = || format!("{} has no texture {name:?}; it has {:?}", self.file, self.textures());
        self.textures().iter().any(|own| own == name).then_some(()).ok_or_else(|| Error::invalid("parameter", reason()))
    }

    /// The numbers of all its parameters. One that has no value of its type gets its default.
    pub fn words(&self, values: &BTreeMap<String, ShaderValue>) -> [u32; MAX_WORDS] {
        let mut words = self.parameters().iter().flat_map(|parameter| parameter.value_in(values).words());
        std::array::from_fn(|_| words.next().unwrap_or(0))
    }
}

impl std::fmt::Debug for UserCode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.file.fmt(f)
    }
}

impl ShaderParameter {
    /// Its value among these if that is of its type, and otherwise its default.
    pub fn value_in(&self, values: &BTreeMap<String, ShaderValue>) -> ShaderValue {
        values.get(&self.name).and_then(|value| value.in_type_of(self.default)).unwrap_or(self.default)
    }
}

impl Arguments {
    pub fn set(&mut self, code: &UserCode, name: &str, value: ShaderValue) -> Result<()> {
        self.values.insert(name.into(), code.check_value(name, value)?);
        Ok(())
    }

    pub fn set_texture(&mut self, code: &UserCode, name: &str, texture: MaterialTexture) -> Result<()> {
        code.check_texture(name)?;
        self.textures.insert(name.into(), texture);
        Ok(())
    }
}

impl Interface {
    /// What has to come before the code.
    pub fn declarations(&self) -> String {
        format!("{COMMON_INTERFACE}{}", self.glsl)
    }

    fn all_names(&self) -> impl Iterator<Item = &(&'static str, &'static str)> {
        self.names.iter().chain(&COMMON_NAMES)
    }

    fn in_users_words(&self, message: &str) -> String {
        self.all_names().fold(message.into(), |message, (theirs, ours)| message.replace(ours, theirs))
    }
}

/// It has no underscore, because GLSL reserves names that have two in a row.
fn prefix_of(number: usize) -> String {
    format!("user{number}x")
}

fn rename(token: &Token, is_member: bool, declared: &HashMap<String, usize>, interface: &Interface) -> String {
    // A name in capitals could be that of a macro which chooses the variant of our shader.
    let is_capitals = token.is_word() && !token.text.contains(|letter: char| letter.is_ascii_lowercase());
    if is_capitals || !is_member && declared.contains_key(token.text) {
        return format!("{PREFIX_MARK}{}", token.text);
    }
    let ours = interface.all_names().find(|&&(theirs, _)| theirs == token.text && !is_member);
    ours.map_or(token.text, |(_, ours)| ours).into()
}
