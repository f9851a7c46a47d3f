/** What a pool's spec must satisfy. */
@NullMarked
package io.nodekeel.gcp.machinepool.internal.rules;

import org.jspecify.annotations.NullMarked;
