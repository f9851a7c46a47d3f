/**
 * Helpers that several of Nodekeel's modules share. Not API: a module that uses them requires
 * exactly its own version of this jar.
 */
@NullMarked
package io.nodekeel.api.internal;

import org.jspecify.annotations.NullMarked;
