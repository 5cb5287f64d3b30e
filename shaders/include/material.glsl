// The one function that evaluates a material, ours or a user's, at a point of a triangle. TEXTURED adds textures, EXTENDED the
// material extensions, and USER_CODE the scene's surface shaders.

#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "include/primitive.glsl"

// As in a View. It is 0 for what no camera sees.
float mip_dither = 0.0;

#ifdef TEXTURED
#include "include/textures.glsl"
#include "include/texturing.glsl"
#endif
#ifdef USER_CODE
#include "user/run_surface.glsl"
#endif

// The surface's position, barycentrics and direction to the eye must be set. `derivatives` are those of the barycentrics of
// corners 1 and 2, in x and in y.
void evaluate_material(Primitive primitive, Triangle t, mat2 derivatives, inout Surface s) {
    Mesh mesh = primitive.mesh;
    Material material = primitive.material;
    mat4x3 transform = primitive.transform;
    uvec3 vertices = primitive.vertices;
    float handedness = primitive.handedness;
    vec3 barycentrics = s.barycentrics;

    vec3 outward = mesh.corners == 3 ? t.normal * handedness : t.normal;
    float side = (material.flags & MATERIAL_DOUBLE_SIDED) != 0 && dot(s.to_eye, outward) < 0.0 ? -1.0 : 1.0;
    s.face_normal = outward * side;
    s.normal = outward;
    s.bulge = vec3(0.0);
    if (mesh.normals != NONE) {
        vec3 blended = vec3(0.0);
        vec3 inside = t.u * barycentrics.y + t.v * barycentrics.z;
        [[unroll]] for (int i = 0; i < 3; i++) {
            vec3 normal = primitive.normals[i] == vec3(0.0) ? outward : primitive.normals[i];
            blended += normal * barycentrics[i];
            vec3 from_corner = inside - (i == 0 ? vec3(0.0) : i == 1 ? t.u : t.v);
            s.bulge -= normal * side * (barycentrics[i] * min(dot(from_corner, normal * side), 0.0));
        }
        s.normal = normalize_or(blended, outward);
    }

    vec4 vertex_color =
        mesh.colors == NONE ? vec4(1.0) : clamp(interpolate(mesh, mesh.colors, vertices, barycentrics), 0.0, 1.0);
    s.is_unlit = is_unlit(material, mesh);
    s.albedo = material.albedo * vertex_color.rgb;
    s.alpha = material.alpha * vertex_color.a;
    s.metallic = material.metallic;
    s.roughness = material.roughness;
    s.occlusion = 1.0;
    s.emission = material.emission;

#ifdef TEXTURED
    Texturing texturing;
    texturing.material = primitive.material_slot;
    texturing.textures = material.textures;
    texturing.barycentrics = mat3x2(barycentrics.yz, derivatives[0], derivatives[1]);
    texturing.first_uvs = uv_corners(mesh, vertices, 0);
    texturing.second_uvs = uv_corners(mesh, vertices, 1);
    vec4 tangent = mesh.tangents == NONE ? vec4(0.0) : interpolate(mesh, mesh.tangents, vertices, barycentrics);
    tangent = vec4(mat3(transform) * tangent.xyz, tangent.w * handedness);
    texturing.frame = tangent_frame(texturing, tangent, t, s.normal) * side;
    apply_textures(texturing, s);
#ifdef EXTENDED
    apply_extensions(texturing, mat3(transform), s);
#endif
#ifdef USER_CODE
    bool is_front = dot(s.to_eye, outward) >= 0.0;
    if ((material.flags & MATERIAL_HAS_SHADER) != 0) run_surface_shader(primitive, texturing, vertex_color, is_front, s);
#endif
#else
    s.normal *= side;
#endif
}

#endif
