#include <jni.h>

/* Adds 2 to the final field `factor` of `link`, which no reflection has seen. */
JNIEXPORT void JNICALL Java_Finals_increaseFactor(JNIEnv *env, jclass caller, jobject link) {
    jfieldID factor = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, link), "factor", "I");
    (*env)->SetIntField(env, link, factor, (*env)->GetIntField(env, link, factor) + 2);
}
