/** The Compute side: a pool's group and templates, and the claim that names them. */
@NullMarked
package io.nodekeel.gcp.machinepool.internal.cloud;

import org.jspecify.annotations.NullMarked;
