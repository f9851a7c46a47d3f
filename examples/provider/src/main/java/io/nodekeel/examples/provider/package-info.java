/** A provider for a made-up cloud, Acme, whose pools are files in a folder. */
@NullMarked
package io.nodekeel.examples.provider;

import org.jspecify.annotations.NullMarked;
