//! KTX2 images in Basis Universal's two codecs, ETC1S and UASTC.

use super::codec::{self, catch_panics};
use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};

/// Bytes in each 4x4 block of UASTC and of BC7.
const BLOCK_BYTES: u64 = 16;

/// A picture as BC7 blocks, with its file's mipmaps.
#[derive(PartialEq)]
pub(crate) struct BlockImage {
    pub width: u32,
    pub height: u32,
    /// The mipmap levels, largest first.
    pub levels: Vec<Vec<u8>>,
    pub has_alpha: bool,
    /// The whole KTX2 file. A device without BC7 transcodes it to RGBA instead.
    file: Vec<u8>,
}

impl BlockImage {
    /// The largest level, at four bytes a pixel.
    pub fn pixels(&self) -> Result<Vec<u8>, String> {
        Ktx2::open(&self.file)?.pixels()
    }
}

/// A file whose header has been checked.
pub(super) struct Ktx2<'a> {
    file: &'a [u8],
    pub width: u32,
    pub height: u32,
    levels: u32,
}

impl<'a> Ktx2<'a> {
    pub const MAGIC: &'static [u8] = b"\xabKTX 20";

    pub fn open(file: &'a [u8]) -> Result<Self, String> {
        catch_panics(|| {
            let reader = ktx2::Reader::new(file).map_err(|error| format!("it is not valid KTX2 ({error})"))?;
            let header = reader.header();
            let width = header.pixel_width;
            let height = header.pixel_height;
            let levels = header.level_count.max(1);
            if width == 0 || height == 0 || header.pixel_depth > 0 || header.layer_count > 1 || header.face_count != 1 {
                return Err("it is not a single 2D picture".into());
            }
            if levels > width.max(height).ilog2() + 1 {
                return Err(format!("it has {levels} mipmap levels, too many for {width}x{height} pixels"));
            }
            // The transcoder allocates whatever size a level claims to have, so that claim is checked first.
            for (level, data) in reader.levels().enumerate() {
                let [across, down] = [width, height].map(|side| u64::from((side >> level).max(1).div_ceil(4)));
                if data.uncompressed_byte_length / BLOCK_BYTES > across * down {
                    return Err(format!("its level {level} is too large for ETC1S or UASTC"));
                }
            }
            Ok(Self { file, width, height, levels })
        })
    }

    /// Whether the mipmaps go down to a single block. The GPU cannot generate missing levels of a compressed image.
    pub fn has_mipmaps(&self) -> bool {
        self.width.max(self.height) >> (self.levels - 1) <= 4
    }

    pub fn blocks(&self) -> Result<BlockImage, String> {
        let levels = self.transcode(self.levels, TargetFormat::Bc7Rgba)?;
        let file = codec::collect(self.file.iter().copied())?;
        let has_alpha = Transcoder::new(self.file).is_ok_and(|transcoder| transcoder.has_alpha());
        Ok(BlockImage { width: self.width, height: self.height, levels, has_alpha, file })
    }

    /// The largest level, at four bytes a pixel.
    pub fn pixels(&self) -> Result<Vec<u8>, String> {
        Ok(self.transcode(1, TargetFormat::Rgba32)?.remove(0))
    }

    fn transcode(&self, levels: u32, format: TargetFormat) -> Result<Vec<Vec<u8>>, String> {
        let damaged = |error| format!("it cannot be decoded as Basis Universal ({error:?})");
        catch_panics(|| {
            let transcoder = Transcoder::new(self.file).map_err(damaged)?;
            if !matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
                return Err("it is neither ETC1S nor UASTC".into());
            }
            codec::check_allocatable(transcoder.output_size(0, format).map_err(damaged)?.saturating_mul(2))?;
            // The chroma filter smears sharp changes of colour. It applies only to BC7, so devices would show different
            // pictures.
            let flags = DecodeFlags::NO_ETC1S_CHROMA_FILTERING;
            (0..levels).map(|level| transcoder.transcode(level, format, flags).map_err(damaged)).collect()
        })
    }
}
