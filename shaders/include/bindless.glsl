// The bindless tables of descriptor sets 1 to 4, and the only way to index them.
//
// An index that differs between the threads of a subgroup must be marked NonUniform, or AMD and Intel GPUs use one
// thread's descriptor for all of them. The mark does not survive being stored in a variable or passed to a function, so
// every accessor here applies it at the access itself. A driver drops it again where it can prove the index uniform.
//
// One test rejects any other use of these arrays in the GLSL, and another any unmarked access in the SPIR-V.

// The third kind of `access`, beside readonly and writeonly.
#define readwrite

// Declares the table of buffers as holding arrays of `Type`. A shader declares it once for each type that it needs.
#define BUFFER_TABLE(access, Type, name) \
    layout(scalar, set = 1, binding = 0) access buffer Block_##name { Type elements[]; } bindless_##name[]
// The same, but the driver may assume that each element is aligned to its size, and so move it in one instruction.
#define ALIGNED_BUFFER_TABLE(access, Type, name) \
    layout(std430, set = 1, binding = 0) access buffer Block_##name { Type elements[]; } bindless_##name[]
// The array in one of its buffers.
#define ARRAY(name, storage) bindless_##name[nonuniformEXT(storage)].elements

layout(set = 2, binding = 0) uniform texture2D bindless_textures[];
layout(set = 3, binding = 0) uniform sampler bindless_samplers[];
// A sampled image, for texelFetch() and textureSize().
#define TEXTURE(index) bindless_textures[nonuniformEXT(index)]
// A sampled image with a sampler.
#define SAMPLED(index, sampler_index) \
    nonuniformEXT(sampler2D(TEXTURE(index), bindless_samplers[nonuniformEXT(sampler_index)]))

// The same table, for the layered depth and id attachments.
layout(set = 2, binding = 0) uniform texture2DArray bindless_depth_layers[];
layout(set = 2, binding = 0) uniform utexture2DArray bindless_id_layers[];
#define DEPTH_LAYERS(index) bindless_depth_layers[nonuniformEXT(index)]
#define ID_LAYERS(index) bindless_id_layers[nonuniformEXT(index)]

// Declares the table of storage images as holding images of one format.
#define IMAGE_TABLE(access, format, name) layout(format, set = 4, binding = 0) uniform access image2D bindless_##name[]
#define UINT_IMAGE_TABLE(access, format, name) layout(format, set = 4, binding = 0) uniform access uimage2D bindless_##name[]
#define IMAGE(name, index) bindless_##name[nonuniformEXT(index)]
