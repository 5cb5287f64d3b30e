//! Reads the MTL files that hold an OBJ file's materials.

use crate::assets::{
    Anisotropy, Clearcoat, Color, LoadProgress, Sheen, Wrap,
    import::{Input, Map, ModelBuilder, Outcome, Surface, limits, roughness_of_shininess, srgb_color, words::Words},
    paths,
};
use glam::{Affine2, Vec2};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

const MAX_MATERIALS: u64 = 1 << 16;

/// The materials by name. A library that cannot be opened is a warning, and one that is damaged is an error.
pub fn read_libraries(statements: &[String], builder: &mut ModelBuilder) -> Outcome<HashMap<String, Surface>> {
    let mut surfaces = HashMap::new();
    let mut seen = HashSet::new();
    let progress = LoadProgress::default();
    for statement in statements {
        for path in find_libraries(statement, builder).into_iter().filter(|path| seen.insert(path.clone())) {
            match Input::open(&path, &progress) {
                Ok(mut input) => read(&mut input, &paths::folder_of(&path), builder, &mut surfaces)
                    .map_err(|reason| format!("{}, {}", path.display(), input.locate(reason)))?,
                Err(cause) => {
                    builder.warnings.add(&format!("the materials of {} are left out: {cause}", path.display()))
                }
            }
        }
    }
    Ok(surfaces)
}

/// A statement may name several files, or one with spaces in its name.
fn find_libraries(statement: &str, builder: &mut ModelBuilder) -> Vec<PathBuf> {
    let folder = paths::folder_of(builder.path);
    let is_list = statement.split_whitespace().all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
    let names = if is_list { statement.split_whitespace().collect() } else { vec![statement.trim_matches('"')] };
    names.into_iter().map(|name| builder.find_file(&folder, name)).collect()
}

fn read(
    input: &mut Input,
    folder: &Path,
    builder: &mut ModelBuilder,
    surfaces: &mut HashMap<String, Surface>,
) -> Outcome<()> {
    let mut current: Option<Definition> = None;
    while let Some(line) = input.line()? {
        let mut words = Words(line);
        let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
        if keyword == b"newmtl" {
            limits::check("materials", surfaces.len() as u64, MAX_MATERIALS)?;
            surfaces.extend(current.replace(Definition::new(words.name())).map(Definition::finish));
        } else if let Some(definition) = &mut current {
            definition.statement(&keyword, words, folder, builder)?;
        }
    }
    surfaces.extend(current.map(Definition::finish));
    Ok(())
}

/// A material's statements. They may come in any order, so those that depend on others are kept until the end.
struct Definition {
    surface: Surface,
    diffuse: Option<[f64; 3]>,
    specular: Option<[f64; 3]>,
    emission: [f64; 3],
    /// The numbers of the statements that have just one, by their keywords in lower case.
    numbers: HashMap<Vec<u8>, f64>,
}

impl Definition {
    fn new(name: String) -> Self {
        Self { surface: Surface::new(name), diffuse: None, specular: None, emission: [0.0; 3], numbers: HashMap::new() }
    }

    fn statement(
        &mut self,
        keyword: &[u8],
        mut words: Words,
        folder: &Path,
        builder: &mut ModelBuilder,
    ) -> Outcome<()> {
        let surface = &mut self.surface;
        let slot = match keyword {
            b"map_kd" => &mut surface.albedo,
            b"map_d" => &mut surface.opacity,
            b"map_ke" => &mut surface.emission,
            b"map_ks" => &mut surface.specular,
            b"map_bump" | b"bump" | b"norm" | b"map_norm" | b"map_kn" => &mut surface.bump,
            b"map_pr" => &mut surface.roughness,
            b"map_pm" => &mut surface.metallic,
            _ => return self.value(keyword, words, builder),
        };
        let options = MapOptions::read(&mut words);
        let name = words.name();
        if !name.is_empty() {
            *slot = Some(options.map(builder.find_file(folder, name.trim_matches('"'))));
        }
        surface.material.normal_scale = options.bump_scale.unwrap_or(surface.material.normal_scale);
        Ok(())
    }

    fn value(&mut self, keyword: &[u8], mut words: Words, builder: &mut ModelBuilder) -> Outcome<()> {
        if matches!(words.clone().next(), Some(b"spectral" | b"xyz" | b"-halo")) {
            builder.warnings.add("spectral and XYZ colours and halos are ignored");
            return Ok(());
        }
        match keyword {
            b"kd" => self.diffuse = Some(color(words)?),
            b"ks" => self.specular = Some(color(words)?),
            b"ke" => self.emission = color(words)?,
            b"ns" | b"ni" | b"d" | b"tr" | b"pr" | b"pm" | b"ps" | b"pc" | b"pcr" | b"aniso" | b"anisor" => {
                let [number] = words.finite_numbers()?;
                self.numbers.insert(keyword.into(), number);
            }
            b"map_ns" | b"map_ps" | b"disp" | b"decal" => {
                builder.warnings.add(&format!("the maps of the kind `{}` are left out", keyword.escape_ascii()));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> (String, Surface) {
        let Self { mut surface, diffuse, specular, emission, numbers } = self;
        let number = |keyword: &str| numbers.get(keyword.as_bytes()).copied();
        let fraction = |keyword| number(keyword).map(|value| value.clamp(0.0, 1.0) as f32);
        let positive = |keyword| fraction(keyword).filter(|&value| value > 0.0);
        // The PBR fields come from programs that light physically, and those write linear colours.
        let is_pbr = number("pr").or(number("pm")).is_some();
        let decode = |channels: [f64; 3]| {
            let [r, g, b] = channels.map(|channel| channel.clamp(0.0, 1.0) as f32);
            if is_pbr { Color::rgb(r, g, b) } else { srgb_color(channels) }
        };
        // A map multiplies its colour, but some exporters write black where the map is meant to replace it.
        let under = |map: &Option<Map>, color| if map.is_some() && color == [0.0; 3] { [1.0; 3] } else { color };

        let material = &mut surface.material;
        material.albedo = decode(under(&surface.albedo, diffuse.unwrap_or([1.0; 3])));
        let emission = under(&surface.emission, emission);
        let brightest = emission.into_iter().fold(1.0, f64::max);
        material.emissive = decode(emission.map(|channel| channel / brightest));
        material.emissive_intensity = brightest.min(1e9) as f32;
        let is_matt = specular == Some([0.0; 3]) && surface.specular.is_none();
        let phong = if is_matt { Some(1.0) } else { number("ns").map(roughness_of_shininess) };
        material.roughness =
            surface.roughness.as_ref().map(|_| 1.0).or(fraction("pr")).or(phong).unwrap_or(material.roughness);
        material.metallic = surface.metallic.as_ref().map(|_| 1.0).or(fraction("pm")).unwrap_or(0.0);
        // An index of 1 would reflect nothing, and is what exporters write when they have none.
        material.ior = number("ni").filter(|&ior| ior > 1.0).map_or(material.ior, |ior| ior.min(10.0) as f32);
        material.clearcoat = positive("pc").map(|strength| {
            Clearcoat::default().with_strength(strength).with_roughness(fraction("pcr").unwrap_or(0.0))
        });
        material.sheen = positive("ps").map(|sheen| Sheen::default().with_color(Color::rgb(sheen, sheen, sheen)));
        material.anisotropy = positive("aniso").map(|strength| {
            Anisotropy::default()
                .with_strength(strength)
                .with_rotation(fraction("anisor").unwrap_or(0.0) * std::f32::consts::TAU)
        });
        // `Tr` is transparency, except in old files that write 1 for an opaque surface.
        surface.set_alpha(number("d").or(number("tr").filter(|&tr| tr < 1.0).map(|tr| 1.0 - tr)).unwrap_or(1.0));
        (surface.name[..surface.name.floor_char_boundary(limits::NAME_BYTES)].into(), surface)
    }
}

/// One number stands for a grey.
fn color(mut words: Words) -> Outcome<[f64; 3]> {
    let [first] = words.finite_numbers()?;
    let is_grey = words.clone().next().is_none_or(|word| word[0] == b'#');
    let [green, blue] = if is_grey { [first; 2] } else { words.finite_numbers()? };
    Ok([first, green, blue])
}

/// What comes between a map's keyword and its file.
struct MapOptions {
    offset: Vec2,
    scale: Vec2,
    wrap: Wrap,
    bump_scale: Option<f32>,
}

impl MapOptions {
    fn read(words: &mut Words) -> Self {
        let mut options = Self { offset: Vec2::ZERO, scale: Vec2::ONE, wrap: Wrap::Repeat, bump_scale: None };
        loop {
            let mut rest = *words;
            let option = rest.next().unwrap_or_default();
            let mut number = || rest.optional_number().map(|number| number as f32).filter(|number| number.is_finite());
            match option {
                b"-o" | b"-s" | b"-t" => {
                    let [u, v, _] = [(); 3].map(|()| number());
                    let or = |default: Vec2| Vec2::new(u.unwrap_or(default.x), v.unwrap_or(default.y));
                    match option {
                        b"-o" => options.offset = or(Vec2::ZERO),
                        b"-s" => options.scale = or(Vec2::ONE),
                        _ => {}
                    }
                }
                b"-bm" => options.bump_scale = number(),
                b"-mm" => _ = [number(), number()],
                b"-clamp" => options.wrap = if rest.next() == Some(b"on") { Wrap::Clamp } else { Wrap::Repeat },
                b"-blendu" | b"-blendv" | b"-boost" | b"-cc" | b"-texres" | b"-imfchan" | b"-type" | b"-colorspace" => {
                    rest.next();
                }
                _ => return options,
            }
            *words = rest;
        }
    }

    fn map(&self, path: PathBuf) -> Map {
        let mut map = Map::new(path);
        map.sampler = map.sampler.with_wrap_u(self.wrap).with_wrap_v(self.wrap);
        // The options count v upwards.
        let offset = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        map.transform = Affine2::from_scale_angle_translation(self.scale, 0.0, offset);
        map
    }
}
