//go:build !manuals

package main

import "github.com/spf13/cobra"

func addManuals(*cobra.Command) {}
