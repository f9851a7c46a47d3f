/** Not API: this package and those below it may change in any release. */
@NullMarked
package io.nodekeel.gcp.machinepool.internal;

import org.jspecify.annotations.NullMarked;
