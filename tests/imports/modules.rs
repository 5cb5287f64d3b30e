//! Reads a crate's source into a tree of modules, and traces each path in it to the module that defines the item.
//!
//! Code under `#[cfg(test)]` is left out, and so are comments and their links.

use proc_macro2::{Ident, TokenStream, TokenTree};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};
use syn::{
    Attribute, Expr, ImplItem, Item, Lit, Meta, UseTree,
    visit::{self, Visit},
};

/// The names from the crate's root down to a module. The root's is empty.
pub type ModulePath = Vec<String>;

/// Rust refuses circular re-exports, but two globs may still lead to each other.
const MAX_REEXPORTS: usize = 8;

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    /// Whether it is written as `mod name { .. }` inside its parent's file.
    is_inline: bool,
    /// The names of the items that it defines.
    items: BTreeSet<String>,
    /// The names that its `use` declarations bring in, and the paths that they stand for.
    bindings: BTreeMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
    /// Every path that it writes, in a `use` declaration or inline, with its line.
    paths: Vec<(Vec<String>, usize)>,
    /// Every identifier that it writes, with its line.
    pub identifiers: Vec<(String, usize)>,
    /// The names of its items and fields that are `#[doc(hidden)]`.
    pub hidden: Vec<String>,
}

/// One file's use of an item that another file of the same crate defines.
pub struct Import {
    pub from: ModulePath,
    pub to: ModulePath,
    /// Whether it reaches the item through a re-export in the crate's root.
    pub is_through_root: bool,
    /// Like ``engine/world/query.rs:5 imports `crate::parallel` ``.
    pub description: String,
}

/// Where a path leads.
struct Target {
    module: ModulePath,
    /// Whether it names `module` itself, and not an item of it.
    is_module: bool,
    is_through_root: bool,
}

pub struct Crate {
    /// The folder that the modules' files are relative to.
    folder: PathBuf,
    pub modules: BTreeMap<ModulePath, Module>,
}

impl Crate {
    /// Reads the crate whose root file is `root`, relative to `folder`.
    pub fn read(folder: &Path, root: &str) -> Self {
        let mut source = Self { folder: folder.into(), modules: BTreeMap::new() };
        source.read_file(Vec::new(), root.into(), Path::new(root).parent().unwrap());
        source
    }

    /// `children` is the folder that holds the files of the module's own modules.
    fn read_file(&mut self, path: ModulePath, file: PathBuf, children: &Path) {
        let text = std::fs::read_to_string(self.folder.join(&file)).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        self.read_items(path, Module { file, ..Module::default() }, &syntax.items, children);
    }

    fn read_items(&mut self, path: ModulePath, mut module: Module, items: &[Item], children: &Path) {
        for item in items.iter().filter(|item| !is_for_tests(describe(item).0)) {
            module.visit_item(item);
            let Item::Mod(child) = item else {
                module.items.extend(describe(item).1.map(Ident::to_string));
                continue;
            };
            let name = child.ident.to_string();
            let child_path = [path.as_slice(), std::slice::from_ref(&name)].concat();
            let folder = children.join(&name);
            if let Some((_, items)) = &child.content {
                let inline = Module { file: module.file.clone(), is_inline: true, ..Module::default() };
                self.read_items(child_path, inline, items, &folder);
            } else if let Some(relative) = path_attribute(&child.attrs) {
                let file = module.file.with_file_name(relative);
                self.read_file(child_path, file.clone(), file.parent().unwrap());
            } else if self.folder.join(&folder).join("mod.rs").exists() {
                self.read_file(child_path, folder.join("mod.rs"), &folder);
            } else {
                self.read_file(child_path, folder.with_extension("rs"), &folder);
            }
        }
        self.modules.insert(path, module);
    }

    pub fn imports(&self) -> Vec<Import> {
        let mut imports = Vec::new();
        for (path, module) in &self.modules {
            for (segments, line) in &module.paths {
                let Some(target) = self.resolve(path, segments, 0) else { continue };
                let from = self.file_module(path);
                let to = self.file_module(&target.module);
                if from != to {
                    let description = format!("{}:{line} imports `{}`", module.file.display(), segments.join("::"));
                    let is_through_root = target.is_through_root && !from.is_empty();
                    imports.push(Import { from, to, is_through_root, description });
                }
            }
        }
        imports
    }

    /// The module itself, or for an inline one the module of the file that it is in.
    fn file_module(&self, mut path: &[String]) -> ModulePath {
        while self.modules[path].is_inline {
            path = &path[..path.len() - 1];
        }
        path.to_vec()
    }

    /// Follows a path that is written in `scope`. `None` if it leads to another crate.
    fn resolve(&self, scope: &[String], segments: &[String], depth: usize) -> Option<Target> {
        let mut target = Target { module: scope.to_vec(), is_module: true, is_through_root: false };
        for (index, segment) in segments.iter().enumerate() {
            match segment.as_str() {
                _ if !target.is_module => break,
                "crate" => target.module.clear(),
                "super" => drop(target.module.pop()),
                "self" => {}
                name => match self.look_up(&target.module, name, index + 1 == segments.len(), depth) {
                    Some(next) => {
                        target = Target { is_through_root: next.is_through_root || target.is_through_root, ..next }
                    }
                    None if index == 0 || self.modules[&target.module].bindings.contains_key(name) => return None,
                    // A macro or an included file defines it.
                    None => target.is_module = false,
                },
            }
        }
        Some(target)
    }

    /// A module and a function may share a name. The last segment of a path then means the function.
    fn look_up(&self, scope: &[String], name: &str, is_last: bool, depth: usize) -> Option<Target> {
        if depth > MAX_REEXPORTS {
            return None;
        }
        let module = &self.modules[scope];
        let child = [scope, &[name.into()]].concat();
        let is_item = module.items.contains(name);
        let binding = module.bindings.get(name);
        if self.modules.contains_key(&child) && !(is_last && (is_item || binding.is_some())) {
            return Some(Target { module: child, is_module: true, is_through_root: false });
        }
        if is_item {
            return Some(Target { module: scope.to_vec(), is_module: false, is_through_root: false });
        }
        let through_glob = |glob: &Vec<String>| {
            let source = self.resolve(scope, glob, depth + 1).filter(|source| source.is_module)?;
            self.look_up(&source.module, name, is_last, depth + 1)
        };
        let target = match binding {
            Some(path) => self.resolve(scope, path, depth + 1)?,
            None => module.globs.iter().find_map(through_glob)?,
        };
        Some(Target { is_through_root: target.is_through_root || scope.is_empty(), ..target })
    }
}

impl Module {
    fn add_use(&mut self, mut path: Vec<String>, tree: &UseTree) {
        let (item, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_use(path.clone(), tree)),
            UseTree::Glob(glob) => {
                self.paths.push((path.clone(), glob.star_token.span.start().line));
                return self.globs.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        if item != "self" {
            path.push(item.to_string());
        }
        let name = if name == "self" { path[path.len() - 1].clone() } else { name.to_string() };
        self.paths.push((path.clone(), item.span().start().line));
        self.bindings.insert(name, path);
    }

    /// A path of one segment names something that is local, or that a `use` declaration has already accounted for.
    fn add_inline_path(&mut self, segments: &[&Ident]) {
        if let [first, _, ..] = segments {
            self.paths.push((segments.iter().map(ToString::to_string).collect(), first.span().start().line));
        }
    }

    /// A macro's arguments have no syntax tree, so its paths are found as identifiers that are joined by `::`,
    /// and the types that it defines as the identifiers after `struct` and `enum`.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut segments = Vec::new();
        let mut colons = 0;
        let mut follows_keyword = false;
        for token in &tokens {
            match token {
                TokenTree::Punct(punct) if punct.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(_) if colons == 2 => {}
                _ => self.add_inline_path(&std::mem::take(&mut segments)),
            }
            colons = 0;
            match token {
                TokenTree::Ident(ident) => {
                    self.visit_ident(ident);
                    segments.push(ident);
                    if std::mem::replace(&mut follows_keyword, ident == "struct" || ident == "enum") {
                        self.items.insert(ident.to_string());
                    }
                }
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => {}
            }
        }
        self.add_inline_path(&segments);
    }

    fn note_if_hidden(&mut self, attributes: &[Attribute], name: Option<&Ident>) {
        if arguments_of(attributes, "doc").any(|arguments| arguments == "hidden") {
            self.hidden.extend(name.map(Ident::to_string));
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = describe(item);
        if is_for_tests(attributes) {
            return;
        }
        self.note_if_hidden(attributes, name);
        if let Item::Use(declaration) = item {
            self.add_use(Vec::new(), &declaration.tree);
        }
        if !matches!(item, Item::Mod(_)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if let ImplItem::Fn(method) = item {
            if is_for_tests(&method.attrs) {
                return;
            }
            self.note_if_hidden(&method.attrs, Some(&method.sig.ident));
        }
        visit::visit_impl_item(self, item);
    }

    fn visit_field(&mut self, field: &syn::Field) {
        if !is_for_tests(&field.attrs) {
            self.note_if_hidden(&field.attrs, field.ident.as_ref());
            visit::visit_field(self, field);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_inline_path(&Vec::from_iter(path.segments.iter().map(|segment| &segment.ident)));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    fn visit_ident(&mut self, ident: &Ident) {
        self.identifiers.push((ident.to_string(), ident.span().start().line));
    }

    /// The path in `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// An item's attributes, and the name that it defines.
fn describe(item: &Item) -> (&[Attribute], Option<&Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Mod(item) => (&item.attrs, Some(&item.ident)),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

/// What stands in the brackets of each `#[name(..)]`.
fn arguments_of(attributes: &[Attribute], name: &str) -> impl Iterator<Item = String> {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.filter(move |list| list.path.is_ident(name)).map(|list| list.tokens.to_string())
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    arguments_of(attributes, "cfg").any(|condition| condition == "test" || condition.starts_with("all (test ,"))
}

fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    attributes.iter().find_map(|attribute| {
        let Meta::NameValue(pair) = &attribute.meta else { return None };
        let Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) = &pair.value else { return None };
        pair.path.is_ident("path").then(|| path.value())
    })
}
